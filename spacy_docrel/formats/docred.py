"""DocRED: a JSON list of documents, each with sentences of tokens, entities and labels."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

from ..document.annotation import Entity, Mention, Offsets, Relation
from ..document.identifiers import LOCAL
from ..document.sentences import trim
from .files.json_objects import integer, json_objects, string
from .files.source import Source
from .record import Record
from .report import Report
from .token_text import TokenText

_NEEDS = "`sents`, and a `vertexSet` whose positions are in range. It may have `labels`"


def read(source: Source) -> Iterator[Record]:
    documents = json_objects(source, ["sents", "vertexSet"])
    return source.records(documents, partial(_record, source.report), _NEEDS)


def _record(report: Report, document: dict[str, Any], place: str) -> Record:
    tokens = TokenText(document["sents"])
    record = Record(string(str(document.get("title", place.split()[-1]))), tokens.text)

    def offsets(sentence: int, first: int = 0, end: int | None = None) -> Offsets:
        start, after = tokens.first_tokens[sentence : sentence + 2]
        end = after - start if end is None else end
        if sentence < 0 or not 0 <= first < end <= after - start:
            raise IndexError(f"tokens {first} to {end} of sentence {sentence}")
        return trim(record.text, *tokens.offsets(start + first, start + end))

    entities = {}
    for number, vertex in enumerate(document["vertexSet"]):
        types = Counter(string(mention["type"]) for mention in vertex)
        if len(types) > 1:
            report.note("Entities given the most common of their mentions' types", place)
        label = min(types, key=lambda name: (-types[name], name))
        places = sorted({offsets(*map(integer, (own["sent_id"], *own["pos"]))) for own in vertex})
        entities[number] = Entity(f"E{number}", label, tuple(places))
        record.mentions += [Mention(*where, label, f"{LOCAL}E{number}") for where in places]
    if "labels" in document:
        record.relations = [
            Relation(
                entities[integer(row["h"])],
                string(row["r"]),
                entities[integer(row["t"])],
                evidence=tuple(map(offsets, sorted(set(map(integer, row.get("evidence", ())))))),
            )
            for row in document["labels"]
        ]
    return record
