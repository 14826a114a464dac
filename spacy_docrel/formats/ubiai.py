"""UBIAI's JSON: a `document` with its marked `tokens` and their `relations`."""

from collections.abc import Iterator
from functools import partial

from .files.json_objects import Json, integer, object_records, string
from .files.source import Source
from .literature.fields import annotated_record
from .record import Record
from .standoff import Link, Marked, annotate

_NEEDS = "a `document`, and `tokens` with `start`, `end`, `token_start` and `entityLabel`"
_READ = ("document", "documentName", "tokens", "annotation", "relations")


def read(source: Source) -> Iterator[Record]:
    return object_records(source, ["document"], partial(_record, source), _NEEDS)


def _record(source: Source, task: Json, place: str) -> Record:
    record = annotated_record(task, task["document"], _READ, source, place)
    record.id = string(task.get("documentName") or record.id)
    # An export of entities alone calls them `annotation`, and its `tokens` are plain words.
    marked = [
        Marked(
            span.get("token_start"),
            [(integer(span["start"]), integer(span["end"]))],
            string(span.get("entityLabel") or span["label"]),
            string(span["text"]) if "text" in span else None,
        )
        for span in (task["annotation"] if "annotation" in task else task["tokens"])
    ]
    links = None
    if "relations" in task:
        links = [Link(r["head"], string(r["relationLabel"]), r["child"]) for r in task["relations"]]
    return annotate(record, marked, links, place, source.report)
