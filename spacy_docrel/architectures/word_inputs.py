"""What the built-in encoders are told about a word: its vector's row, and its spelling."""

from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np
import torch
from spacy.lang.lex_attrs import word_shape
from spacy.strings import hash_string  # type: ignore[attr-defined]
from torch import Tensor

from ..document.words import word_key
from ..features.batching import Batch
from ..nn.encoders.context_encoder import N_SPELLINGS

# Hashes come as bytes, which are the quickest to cache and to join.
Speller = Callable[[str], bytes]


def word_inputs(batch: Batch, rows: Mapping[str, int], spell: Speller) -> tuple[Tensor, Tensor]:
    """Return the features of the distinct words, and which of them each word is."""
    distinct, word_rows = batch.vocabulary
    device = batch.layout.pairs.device
    features = word_features(distinct, rows, spell)
    return torch.as_tensor(features, device=device), torch.as_tensor(word_rows, device=device)


def word_features(words: Sequence[str], rows: Mapping[str, int], spell: Speller) -> np.ndarray:
    """Return each word's row among the vectors, and then the hashes of its spelling."""
    unknown = len(rows)
    hashes = np.frombuffer(b"".join(map(spell, words)), np.int64).reshape(len(words), -1)
    return np.column_stack([[rows.get(key, unknown) for key in map(word_key, words)], hashes])


@lru_cache(maxsize=2**17)
def spelling_hashes(word: str) -> bytes:
    """Return what a pretrained lexicon is told of a word's spelling."""
    key = word_key(word)
    parts = (key, word_shape(word), key[:3], key[:5], key[-3:], key[-5:])
    return hash_parts((f"{number} {part}" for number, part in enumerate(parts)), N_SPELLINGS)


def hash_parts(parts: Iterable[str], n_hashes: int) -> bytes:
    return array("q", [hash_string(part) % n_hashes for part in parts]).tobytes()
