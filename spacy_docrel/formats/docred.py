"""DocRED: a JSON list of documents, each with sentences of tokens, entities and labels."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from typing import Any

from ..document.annotation import Entity, Mention, Offsets, Relation
from ..document.identifiers import LOCAL
from ..document.sentences import trim
from .files.source import Source
from .files.streams import integer, json_objects, string
from .record import Record
from .report import Report

_NEEDS = "`sents`, and a `vertexSet` whose positions are in range. It may have `labels`"


def read(source: Source) -> Iterator[Record]:
    documents = json_objects(source, ["sents", "vertexSet"])
    return source.records(documents, partial(_record, source.report), _NEEDS)


def _record(report: Report, document: dict[str, Any], place: str) -> Record:
    """Each sentence is a line of the text, so `segmentation = "lines"` keeps them as they are."""
    sentences = document["sents"]
    lines = [" ".join(tokens) for tokens in sentences]
    record = Record(string(str(document.get("title", place.split()[-1]))), string("\n".join(lines)))
    line_starts = [0, *accumulate(len(line) + 1 for line in lines)]

    def offsets(sentence: int, first: int = 0, end: int | None = None) -> Offsets:
        tokens = sentences[sentence]
        if sentence < 0 or (end is not None and not 0 <= first < end <= len(tokens)):
            raise IndexError(f"tokens {first} to {end} of sentence {sentence}")
        start = line_starts[sentence] + sum(len(token) + 1 for token in tokens[:first])
        return trim(record.text, start, start + len(" ".join(tokens[first:end])))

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
