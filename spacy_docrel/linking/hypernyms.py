"""Which diseases are kinds of which others, according to MeSH."""

import gzip
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from ..document.annotation import Entity
from ..document.identifiers import bare_id

# A line has the ID of a disease, and then those of all its ancestors.
HYPERNYMS = files("spacy_docrel") / "data" / "hypernyms.txt.gz"


def hypernyms_among(entities: Sequence[Entity]) -> list[list[int]]:
    """Return for each entity the numbers of those that are broader."""
    codes = [bare_id(entity.id) if entity.linked else "" for entity in entities]
    numbers: dict[str, list[int]] = {}
    for number, code in enumerate(codes):
        numbers.setdefault(code, []).append(number)
    return [
        [number for above in _table().get(code, "").split() for number in numbers.get(above, ())]
        for code in codes
    ]


@cache
def _table() -> dict[str, str]:
    lines = gzip.decompress(HYPERNYMS.read_bytes()).decode().splitlines()
    return dict(line.split(" ", 1) for line in lines)
