"""DocRED: a JSON list of documents, each with sentences of tokens, entities and labels."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

from ..annotation import Group, Link, Mention, Offsets
from ..errors import DocRelError
from ..files import open_text
from ..sentences import trim
from .record import Record
from .report import Report

_PEEK = 2**16


def recognise(path: Path, encoding: str) -> bool:
    with open_text(path, encoding) as file:
        start = file.read(_PEEK)
    return '"vertexSet"' in start or '"sents"' in start


def read(path: Path, encoding: str, report: Report) -> Iterator[Record]:
    with open_text(path, encoding) as file:
        try:
            documents = json.load(file)
        except json.JSONDecodeError as error:
            raise DocRelError(
                f"{path}:{error.lineno}: this is not JSON ({error.msg}). Export the file again."
            ) from error
    for number, document in enumerate(documents if isinstance(documents, list) else [documents], 1):
        try:
            yield _record(document, str(number), f"{path}, document {number}", report)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise DocRelError(
                f"{path}, document {number}: this is not DocRED, or a position in it is out of "
                f"range ({error!r}). It needs `sents` and `vertexSet`, and may have `labels`."
            ) from error


def _record(document: dict[str, Any], number: str, place: str, report: Report) -> Record:
    """Each sentence is a line of the text, so `segmentation = "lines"` keeps them as they are."""
    sentences = document["sents"]
    lines = [" ".join(tokens) for tokens in sentences]
    record = Record(str(document.get("title", number)), "\n".join(lines))
    line_starts = [0, *accumulate(len(line) + 1 for line in lines)]

    def offsets(sentence: int, first: int = 0, end: int | None = None) -> Offsets:
        tokens = sentences[sentence]
        if sentence < 0 or (end is not None and not 0 <= first < end <= len(tokens)):
            raise IndexError(f"tokens {first} to {end} of sentence {sentence}")
        start = line_starts[sentence] + sum(len(token) + 1 for token in tokens[:first])
        return trim(record.text, start, start + len(" ".join(tokens[first:end])))

    groups = {}
    for entity, vertex in enumerate(document["vertexSet"]):
        types = Counter(mention["type"] for mention in vertex)
        if len(types) > 1:
            report.note("Entities given the most common of their mentions' types", place)
        label = min(types, key=lambda name: (-types[name], name))
        places = sorted({offsets(mention["sent_id"], *mention["pos"]) for mention in vertex})
        groups[entity] = Group(f"E{entity}", label, tuple(places), linked=True)
        record.mentions += [Mention(*where, label, f"E{entity}") for where in places]
    if "labels" in document:
        record.links = [
            Link(
                groups[row["h"]],
                row["r"],
                groups[row["t"]],
                evidence=tuple(map(offsets, sorted(set(row.get("evidence", ()))))),
            )
            for row in document["labels"]
        ]
    return record
