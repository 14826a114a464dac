"""DyGIE's JSON Lines, as in SciERC. A span is its first and its last token in the document."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ..document.identifiers import LOCAL
from .files.json_objects import Json, object_records, string
from .files.source import Source
from .literature.fields import annotated_record
from .record import Record
from .standoff import Link, Marked, annotate
from .token_text import TokenText

_NEEDS = "`sentences` of tokens, and `ner` and `relations` with a list for each sentence"
_READ = ("doc_key", "sentences", "ner", "relations", "events", "clusters")
_UNNAMED = "ENTITY"


def read(source: Source) -> Iterator[Record]:
    return object_records(source, ["sentences", "doc_key"], partial(_record, source), _NEEDS)


def _record(source: Source, document: Json, place: str) -> Record:
    def rows(key: str) -> list[Any]:
        return [row for sentence in document.get(key) or () for row in sentence]

    tokens = TokenText(document["sentences"])
    record = annotated_record(document, tokens.text, _READ, source, place)
    record.id = string(str(document.get("doc_key", record.id)))
    spans = [((first, last), label) for first, last, label in rows("ner")]
    links = [Link((a, b), string(label), (c, d)) for a, b, c, d, label in rows("relations")]
    for (*trigger, label), *arguments in rows("events"):
        spans.append((span := (trigger[0], trigger[-1]), label))
        links += [Link(span, string(role), (first, last)) for first, last, role in arguments]
    ends: list[Any] = [end for link in links for end in (link.head, link.tail)]
    if unmarked := sorted({*ends} - {span for span, _ in spans}):
        source.report.note(
            f"Related spans without a type, read as {_UNNAMED}", place, len(unmarked)
        )
    clusters = enumerate(document.get("clusters") or ())
    local_ids = {tuple(span): [f"{LOCAL}C{n}"] for n, cluster in clusters for span in cluster}
    marked = [
        Marked((a, b), [tokens.offsets(a, b + 1)], string(label), None, local_ids.get((a, b), ()))
        for (a, b), label in (*spans, *((span, _UNNAMED) for span in unmarked))
    ]
    is_annotated = "relations" in document or "events" in document
    return annotate(record, marked, links if is_annotated else None, place, source.report)
