"""Tables of results: one row for each relation."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..document.annotation import Entity
from ..errors import DocRelError
from .files.json_objects import parse_json, string
from .files.opening import format_suffix
from .files.parquet import parquet_objects
from .files.sheets import as_text, sheets
from .files.source import Source
from .record import Record

Row = dict[str, Any]

COLUMNS = (
    *("doc_id", "head_id", "head_text", "head_label", "label"),
    *("tail_id", "tail_text", "tail_label", "score", "evidence"),
    *("head_linked", "tail_linked"),
)
# Only formats that can hold lists have these.
OFFSETS = ("head_mentions", "tail_mentions")
TEXTS, FLAGS = (*COLUMNS[:8], "evidence"), COLUMNS[-2:]
# Metadata may not take these names. A graph calls its evidence `text`.
_RESERVED = frozenset({*COLUMNS, *OFFSETS, "text", ""})
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def rows_of(record: Record) -> Iterator[Row]:
    text, metadata = record.text, _as_columns(record.metadata)
    for relation in record.relations or ():
        evidence = " ".join(text[start:end] for start, end in relation.evidence)
        ends = *_entity(relation.head, text), relation.label, *_entity(relation.tail, text)
        rest = relation.score, evidence, relation.head.linked, relation.tail.linked
        places = ([*map(list, end.mentions)] for end in (relation.head, relation.tail))
        yield (
            dict(zip(COLUMNS + OFFSETS, (record.id, *ends, *rest, *places), strict=True)) | metadata
        )


def metadata_of(row: Row) -> dict[str, str]:
    texts = ((key, as_text(value)) for key, value in row.items() if key not in _RESERVED)
    return {key: " ".join(text.split()) for key, text in texts if text.strip()}


def header_fit(cells: Sequence[str]) -> int:
    names = {cell.strip() for cell in cells}
    return len(names & {*COLUMNS}) if "head_text" in names else 0


def read_rows(source: Source) -> Iterator[Row]:
    """Read back a table of relations. It has no text, so it gives no documents."""
    for place, row in _saved_rows(source):
        try:
            score = None if row["score"] in ("", None) else float(row["score"])
            texts = {column: string(row[column]) for column in TEXTS}
            flags = {column: _flag(row.get(column, True)) for column in FLAGS}
        except (LookupError, TypeError, ValueError) as error:
            raise DocRelError(
                f"{place}: cannot read this row ({error!r:.100}). A table has the columns "
                f"{', '.join(COLUMNS)}, and a point in its scores."
            ) from error
        if any(column not in row for column in FLAGS):
            source.report.note(f"Rows without {' and '.join(FLAGS)}, taken as linked", place)
        yield metadata_of(row) | texts | flags | {"score": score}


def cells(row: Row, columns: Sequence[str] = COLUMNS) -> list[str]:
    shown = row | {"score": "" if row["score"] is None else f"{row['score']:.4f}"}
    shown |= {column: str(row[column]).lower() for column in FLAGS}
    return [cell(shown.get(column, "")) for column in columns]


def cell(value: str) -> str:
    """Keep a row on one line, and keep a spreadsheet from running text as a formula."""
    value = " ".join(value.split())
    return f"'{value}" if value.startswith(_FORMULA_STARTS) else value


def _as_columns(metadata: dict[str, str]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for key, value in metadata.items():
        name = key
        while name in _RESERVED or (name != key and (name in metadata or name in columns)):
            name = f"doc_{name}"
        columns[name] = value
    return columns


def _flag(value: object) -> bool:
    return {"true": True, "false": False}[str(value).strip().lower()]


def _entity(entity: Entity, text: str) -> tuple[str, str, str]:
    return entity.id, text[slice(*entity.mentions[0])] if entity.mentions else "", entity.label


def _saved_rows(source: Source) -> Iterator[tuple[str, Row]]:
    suffix = format_suffix(source.path)
    if suffix == ".parquet":
        yield from parquet_objects(source)
    elif suffix != ".xlsx" and source.start().lstrip().startswith("{"):
        yield from ((place, parse_json(line, place)) for place, line in source.filled_lines())
    else:
        for sheet in (sheet for _, sheet in sheets(source, header_fit) if sheet):
            for place, cells in sheet.rows:
                fields = sheet.fields(cells, place).items()
                yield place, {_uncell(name): _uncell(value) for name, value in fields}


def _uncell(value: str) -> str:
    return value[1:] if value[:1] == "'" and value[1:2] in _FORMULA_STARTS else value
