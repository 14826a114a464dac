"""How common a word is in English biomedical text, and how it is usually capitalised."""

import gzip
from functools import cache
from importlib.resources import files
from itertools import count
from typing import NamedTuple

SPELLINGS = files("spacy_docrel") / "data" / "spellings.txt.gz"


class Spelling(NamedTuple):
    usual: str
    rank: int  # 0 for the most frequent word


def look_up(word: str) -> Spelling | None:
    words, ranks = _table()
    return None if (rank := ranks.get(word.lower())) is None else Spelling(words[rank], rank)


@cache
def _table() -> tuple[list[str], dict[str, int]]:
    words = gzip.decompress(SPELLINGS.read_bytes()).decode().split()
    return words, dict(zip(map(str.lower, words), count()))
