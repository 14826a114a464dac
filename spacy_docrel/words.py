"""The words that the models read.

They come from the text, not from the Doc's tokens, so that a trained component
predicts the same under any tokenizer.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

import numpy as np

# Scripts without spaces are read one character at a time.
_UNSPACED = r"\u2e80-\u9fff\uf900-\ufaff"
_COMBINING = r"\u0300-\u036f"
_WORD = re.compile(rf"[^\W\d_{_UNSPACED}](?:[^\W_{_UNSPACED}]|[{_COMBINING}])*|\d+(?:[.,]\d+)*|\S")
_DIGIT = re.compile(r"\d")


def find_words(text: str, breaks: Iterable[int] = ()) -> np.ndarray:
    """Return the `(n_words, 2)` character offsets of words that cross no break."""
    bounds = sorted({0, len(text), *breaks})
    spans = [
        match.span()
        for start, end in pairwise(bounds)
        for match in _WORD.finditer(text, start, end)
    ]
    return np.array(spans, dtype=np.int64).reshape(-1, 2)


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
