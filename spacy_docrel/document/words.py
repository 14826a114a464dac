"""The words that the models read.

They come from the text, not from the Doc's tokens, so that a trained component
predicts the same under any tokenizer.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

# Scripts without spaces are read one character at a time.
_UNSPACED = r"\u2e80-\u9fff\uf900-\ufaff"
_COMBINING = r"\u0300-\u036f"
_LETTERS = rf"[^\W_{_UNSPACED}]*"
_WORD = re.compile(
    rf"([^\W\d_{_UNSPACED}]{_LETTERS}(?:[{_COMBINING}]{_LETTERS})*|\d+(?:[.,]\d+)*|\S)"
)
_DIGIT = re.compile(r"\d")


class Words(NamedTuple):
    texts: list[str]
    places: np.ndarray  # (n_words, 2) start and end


def find_words(text: str, breaks: Iterable[int] = ()) -> Words:
    """Return the words, which cross no break."""
    bounds = sorted({0, len(text), *breaks})
    # Gaps and words by turns. One split of the whole text spares an object for each match.
    parts = _WORD.split(" ".join([text[start:end] for start, end in pairwise(bounds)]))
    places = np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()[:-1].reshape(-1, 2)
    added_spaces = np.arange(1, len(bounds)) + bounds[1:]
    return Words(parts[1::2], places - added_spaces.searchsorted(places[:, :1], side="right"))


@lru_cache(maxsize=2**17)
def word_key(word: str) -> str:
    """Return the spelling under which a word's vector is stored."""
    key = unicodedata.normalize("NFKC", word).casefold()
    # Long numbers are too many to learn one by one; their shape is what matters.
    return _DIGIT.sub("0", key) if len(key) > 2 and key[0].isdigit() else key


def split_words(text: str) -> list[str]:
    return _WORD.findall(text)


def word_keys(text: str) -> list[str]:
    return [word_key(word) for word in split_words(text)]
