"""doccano's JSON Lines, from a project with relations or one with spans alone."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from ..document.annotation import Offsets
from .files.json_objects import Json, integer, object_records, string
from .files.source import Source
from .literature.fields import annotated_record
from .offsets import from_utf16
from .record import Record
from .standoff import Link, Marked, annotate

_NEEDS = (
    "`text`, and `entities` with `start_offset`, `end_offset` and `label`. To read the text "
    "alone, give --from jsonl"
)
_SPAN_KEYS = ("entities", "label", "labels")


def read(source: Source) -> Iterator[Record]:
    return object_records(source, ["text", *_SPAN_KEYS], partial(_record, source), _NEEDS)


def _record(source: Source, task: Json, place: str) -> Record:
    text_key = "text" if "text" in task else "data"
    span_key = next((key for key in _SPAN_KEYS if key in task), _SPAN_KEYS[0])
    record = annotated_record(
        task, task[text_key], (text_key, span_key, "relations"), source, place
    )
    spans = [*map(_span, task.get(span_key) or ())]
    offsets = [own.fragments[0] for own in spans]
    # Its editor may count an emoji twice, and the export does not say. Word edges show it.
    offsets = max(offsets, from_utf16(record.text, offsets), key=partial(_n_edges, record.text))
    marked = [own._replace(fragments=[at]) for own, at in zip(spans, offsets, strict=True)]
    links = None
    if "relations" in task:
        links = [Link(r["from_id"], string(r["type"]), r["to_id"]) for r in task["relations"]]
    return annotate(record, marked, links, place, source.report)


def _span(span: Any) -> Marked:
    if isinstance(span, dict):
        span = span.get("id"), span["start_offset"], span["end_offset"], span["label"]
    *name, start, end, label = span
    return Marked(name[0] if name else None, [(integer(start), integer(end))], string(label))


def _n_edges(text: str, spans: Sequence[Offsets]) -> int:
    return sum(
        text[at - 1 : at].isalnum() != text[at : at + 1].isalnum() for own in spans for at in own
    )
