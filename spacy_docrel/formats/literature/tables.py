"""Tables with a document in each row: CSV, TSV, XLSX, Parquet, and those in memory."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from ...errors import DocRelError
from ..files.opening import format_suffix
from ..files.parquet import parquet_objects
from ..files.sheets import Sheet, sheets
from ..files.source import ReadOptions, Source
from ..record import Record
from ..record import count as count_annotations
from ..report import Report
from .fields import Fields, header_fit, plain_record

_NEEDS = "text in its column of text"
_FRAME_ROWS = 1_000


def read(source: Source) -> Iterator[Record]:
    # Documents are numbered, and not rows, so that an empty row changes no ID.
    names = (f"{source.stem}-{number}" for number in count(1))
    if format_suffix(source.path) == ".parquet":
        yield from _records(parquet_objects(source), names, source)
        return
    others, has_documents = [], False
    for place, sheet in sheets(source, partial(header_fit, source.options)):
        if sheet:
            has_documents = True
            yield from _sheet_records(sheet, names, source)
        else:
            others.append(place)
    if not has_documents:
        wanted = " or ".join(source.options.text_columns) or "text, title or abstract"
        raise DocRelError(
            f"{source.path}: no header in this table has a column called {wanted}. Name the "
            "column that has the text with --text-column."
        )
    for place in others:
        source.report.note("Sheets skipped, as they have no column of text", place)


def read_frame(table: Any, options: ReadOptions, report: Report) -> Iterator[Record]:
    """Read a pandas DataFrame, or any iterable of dicts."""
    rows = _frame_rows(table) if hasattr(table, "iloc") else table
    places = ((f"Row {number}", row) for number, row in enumerate(rows, start=1))
    for record in _records(places, map(str, count(1)), Source(Path(), options, report)):
        report.totals.update(count_annotations(record))
        yield record


def _records(
    rows: Iterable[tuple[str, Fields]], names: Iterator[str], source: Source
) -> Iterator[Record]:
    return source.records(rows, lambda row, at: plain_record(row, next(names), source, at), _NEEDS)


def _sheet_records(sheet: Sheet, names: Iterator[str], source: Source) -> Iterator[Record]:
    def build(cells: list[str], place: str) -> Record | None:
        return plain_record(sheet.fields(cells, place), next(names), source, place)

    for place, _ in sheet.above:
        source.report.note("Rows above the header, which were skipped", place)
    return source.records(sheet.rows, build, _NEEDS)


def _frame_rows(frame: Any) -> Iterator[Fields]:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    for start in range(0, len(frame), _FRAME_ROWS):
        part = frame.iloc[start : start + _FRAME_ROWS].astype(object)
        for row in part.where(part.notna(), None).rename(columns=str).to_dict("records"):
            yield {key: own.tolist() if hasattr(own, "tolist") else own for key, own in row.items()}
