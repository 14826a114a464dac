"""TSV, CSV and JSON Lines: one row for each relation."""

import csv
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..document.annotation import Entity
from ..errors import DocRelError
from .files.opening import create_text, format_suffix
from .files.source import MAX_CHARACTERS, Source
from .files.streams import parse_json, string
from .record import Record
from .report import Report

Row = dict[str, Any]

COLUMNS = (
    *("doc_id", "head_id", "head_text", "head_label", "label"),
    *("tail_id", "tail_text", "tail_label", "score", "evidence"),
    *("head_linked", "tail_linked"),
)
_TEXTS, _FLAGS = (*COLUMNS[:8], "evidence"), COLUMNS[-2:]
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def rows_of(record: Record) -> Iterator[Row]:
    text = record.text
    for relation in record.relations or ():
        evidence = " ".join(text[start:end] for start, end in relation.evidence)
        ends = *_entity(relation.head, text), relation.label, *_entity(relation.tail, text)
        rest = relation.score, evidence, relation.head.linked, relation.tail.linked
        yield dict(zip(COLUMNS, (record.id, *ends, *rest), strict=True)) | {
            "head_mentions": [list(offsets) for offsets in relation.head.mentions],
            "tail_mentions": [list(offsets) for offsets in relation.tail.mentions],
        }


def write(records: Iterable[Record], path: Path, report: Report, *, delimiter: str) -> None:
    with create_text(path) as file:
        writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
        writer.writerow(COLUMNS)
        for record in records:
            writer.writerows(map(cells, rows_of(record)))


def write_json_lines(records: Iterable[Record], path: Path, report: Report) -> None:
    with create_text(path) as file:
        for record in records:
            file.writelines(json.dumps(row) + "\n" for row in rows_of(record))


def read_rows(source: Source) -> Iterator[Row]:
    """Read back a table of relations. It has no text, so it gives no documents."""
    for place, row in _saved_rows(source):
        try:
            score = None if row["score"] in ("", None) else float(row["score"])
            texts = {column: string(row[column]) for column in _TEXTS}
            flags = {column: _flag(row.get(column, True)) for column in _FLAGS}
        except (LookupError, TypeError, ValueError) as error:
            raise DocRelError(
                f"{place}: cannot read this row ({error!r:.100}). A table has the columns "
                f"{', '.join(COLUMNS)}, and a point in its scores."
            ) from error
        if any(column not in row for column in _FLAGS):
            source.report.note(f"Rows without {' and '.join(_FLAGS)}, taken as linked", place)
        yield texts | flags | {"score": score}


def cells(row: Row) -> list[str]:
    shown = row | {"score": "" if row["score"] is None else f"{row['score']:.4f}"}
    shown |= {column: str(row[column]).lower() for column in _FLAGS}
    return [cell(shown[column]) for column in COLUMNS]


def cell(value: str) -> str:
    """Keep a row on one line, and keep a spreadsheet from running text as a formula."""
    value = " ".join(value.split())
    return f"'{value}" if value.startswith(_FORMULA_STARTS) else value


def _flag(value: object) -> bool:
    return {"true": True, "false": False}[str(value).strip().lower()]


def _entity(entity: Entity, text: str) -> tuple[str, str, str]:
    return entity.id, text[slice(*entity.mentions[0])] if entity.mentions else "", entity.label


def _saved_rows(source: Source) -> Iterator[tuple[str, Row]]:
    if source.start().lstrip().startswith("{"):
        yield from ((place, parse_json(line, place)) for place, line in source.filled_lines())
        return
    csv.field_size_limit(MAX_CHARACTERS)
    with source.open(newline="") as file:
        rows = csv.DictReader(file, delimiter="\t" if format_suffix(source.path) == ".tsv" else ",")
        for row in rows:
            if any(row.values()):
                yield f"{source.path}:{rows.line_num}", {k: _uncell(v) for k, v in row.items()}


def _uncell(value: Any) -> Any:
    is_guarded = isinstance(value, str) and value[:1] == "'" and value[1:2] in _FORMULA_STARTS
    return value[1:] if is_guarded else value
