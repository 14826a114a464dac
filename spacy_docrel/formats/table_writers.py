"""Writing tables of relations as TSV, CSV, JSON Lines, XLSX and Parquet."""

import csv
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from spacy.util import minibatch

from .files.opening import NOT_XML, create_binary, create_text
from .record import Record
from .report import Report
from .table import COLUMNS, FLAGS, OFFSETS, Row, cell, cells, rows_of

# Excel's limits, for the rows under a header and for the characters of a cell.
_SHEET_ROWS, _CELL_CHARACTERS = 2**20 - 1, 2**15 - 1
_GROUP_ROWS = 10_000


def write_separated(
    records: Iterable[Record], path: Path, report: Report, *, delimiter: str
) -> None:
    with _gathered(records, path) as (columns, rows), create_text(path) as file:
        writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
        writer.writerow(map(cell, columns))
        writer.writerows(cells(row, columns) for row in rows)


def write_json_lines(records: Iterable[Record], path: Path, report: Report) -> None:
    with create_text(path) as file:
        for record in records:
            file.writelines(json.dumps(row) + "\n" for row in rows_of(record))


def write_workbook(records: Iterable[Record], path: Path, report: Report) -> None:
    import openpyxl  # slow to import

    workbook = openpyxl.Workbook(write_only=True)
    with _gathered(records, path) as (columns, rows), create_binary(path) as file:
        row = next(rows, None)
        while row or not workbook.worksheets:
            sheet = workbook.create_sheet("relations")
            sheet.freeze_panes = "A2"
            sheet.append([_sheet_cell(sheet, name, "the header", report) for name in columns])
            for own in islice(chain([row], rows), _SHEET_ROWS) if row else ():
                sheet.append(
                    [_sheet_cell(sheet, own.get(c), own["doc_id"], report) for c in columns]
                )
            row = next(rows, None)
        workbook.save(file)


def write_parquet(records: Iterable[Record], path: Path, report: Report) -> None:
    import pyarrow as pa  # slow to import
    from pyarrow import parquet

    with _gathered(records, path) as (columns, rows), create_binary(path) as file:
        types = dict.fromkeys(columns, pa.string()) | {"score": pa.float64()}
        types |= dict.fromkeys(FLAGS, pa.bool_())
        types |= dict.fromkeys(OFFSETS, pa.list_(pa.list_(pa.int64())))
        with parquet.ParquetWriter(file, schema := pa.schema(types)) as writer:
            for group in minibatch(rows, _GROUP_ROWS):
                writer.write_table(pa.Table.from_pylist(group, schema))


def _sheet_cell(sheet: Any, value: Any, place: str, report: Report) -> Any:
    from openpyxl.cell import WriteOnlyCell

    if not isinstance(value, str):
        return round(value, 4) if isinstance(value, float) else value
    if len(value) > _CELL_CHARACTERS:
        report.note(f"Cells cut at Excel's {_CELL_CHARACTERS:,} characters", place)
    own = WriteOnlyCell(sheet, NOT_XML.sub(" ", value[:_CELL_CHARACTERS]))
    own.data_type = "s"  # text, even if it starts like a formula
    return own


@contextmanager
def _gathered(records: Iterable[Record], path: Path) -> Iterator[tuple[list[str], Iterator[Row]]]:
    """The last document may add a column of metadata, so the rows wait on disk for their header."""
    columns = dict.fromkeys(COLUMNS)
    with TemporaryFile("w+", encoding="ascii", dir=path.parent) as spool:
        for record in records:
            if rows := list(rows_of(record)):
                columns |= dict.fromkeys(rows[0])
                spool.write(json.dumps(rows) + "\n")
        spool.seek(0)
        header = [column for column in columns if column not in OFFSETS]
        yield header, (row for line in spool for row in json.loads(line))
