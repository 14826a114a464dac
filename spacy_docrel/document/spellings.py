"""How common a word is in English biomedical text, and how it is usually capitalised."""

import gzip
from functools import cache
from importlib.resources import files
from typing import NamedTuple

SPELLINGS = files("spacy_docrel") / "data" / "spellings.txt.gz"


class Spelling(NamedTuple):
    usual: str
    rank: int  # 0 for the most frequent word


def look_up(word: str) -> Spelling | None:
    return _table().get(word.lower())


@cache
def _table() -> dict[str, Spelling]:
    words = gzip.decompress(SPELLINGS.read_bytes()).decode().split()
    return {word.lower(): Spelling(word, rank) for rank, word in enumerate(words)}
