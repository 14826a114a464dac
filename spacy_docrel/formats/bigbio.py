"""BigBio's knowledge-base schema, as Hugging Face's datasets save it in JSON Lines or Parquet."""

import re
from collections.abc import Iterator
from functools import partial

from ..document.identifiers import LOCAL
from .files.json_objects import Json, integer, object_records, string
from .files.source import Source
from .literature.fields import annotated_record
from .record import Record
from .standoff import Link, Marked, annotate, laid_out, role_label

_NEEDS = "`passages` and `entities`, each with `text` and `offsets`"
_READ = ("id", "passages", "entities", "events", "coreferences", "relations")
# PubTator3 and BioRED write these IDs without their vocabulary.
_BARE = re.compile(r"(?i)ncbi.*|dbsnp|cellosaurus|custom|")


def read(source: Source) -> Iterator[Record]:
    return object_records(source, ["document_id", "passages"], partial(_record, source), _NEEDS)


def _record(source: Source, document: Json, place: str) -> Record:
    passages = [
        (integer(start), integer(start) + len(text), string(text))
        for passage in document["passages"]
        for (start, _), text in zip(passage["offsets"], passage["text"], strict=True)
    ]
    record = annotated_record(document, laid_out(passages, place), _READ, source, place)
    chains = (own["entity_ids"] for own in document.get("coreferences") or ())
    local_ids = {name: [f"{LOCAL}C{n}"] for n, chain in enumerate(chains) for name in chain}
    marked = [
        _marked(
            own, own, [*map(_kb_id, own.get("normalized") or ())] or local_ids.get(own["id"], [])
        )
        for own in document.get("entities") or ()
    ]
    events = document.get("events") or ()
    marked += [_marked(event, event["trigger"], []) for event in events]
    links = [
        Link(own["arg1_id"], string(own["type"]), own["arg2_id"])
        for own in document.get("relations") or ()
    ]
    links += [
        Link(event["id"], role_label(string(own["role"])), own["ref_id"])
        for event in events
        for own in event["arguments"]
    ]
    return annotate(record, marked, links, place, source.report)


def _marked(annotation: Json, span: Json, kb_ids: list[str]) -> Marked:
    fragments = [(integer(start), integer(end)) for start, end in span["offsets"]]
    text = string(" ".join(span["text"]))
    return Marked(annotation["id"], fragments, string(annotation["type"]), text, kb_ids)


def _kb_id(reference: Json) -> str:
    vocabulary, code = string(reference["db_name"] or ""), string(reference["db_id"] or "")
    is_bare = _BARE.fullmatch(vocabulary) or ":" in code or code in ("", "-", "-1")
    return (
        code if is_bare else f"{vocabulary.upper() if vocabulary == 'mesh' else vocabulary}:{code}"
    )
