"""What the built-in encoders are told about a word: its vector's row, and its spelling."""

from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import torch
from spacy.strings import hash_string  # type: ignore[attr-defined]
from torch import Tensor

from ..batching import Batch
from ..words import word_key

# Hashes come as bytes, which are the quickest to cache and to join.
Speller = Callable[[str], bytes]


def word_inputs(batch: Batch, rows: Mapping[str, int], spell: Speller) -> tuple[Tensor, Tensor]:
    """Return the features of the distinct words, and which of them each word is."""
    distinct, which = batch.vocabulary
    device = batch.layout.pairs.device
    features = word_features(distinct, rows, spell)
    return torch.as_tensor(features, device=device), torch.as_tensor(which, device=device)


def word_features(words: Sequence[str], rows: Mapping[str, int], spell: Speller) -> np.ndarray:
    """Return each word's row among the vectors, and then the hashes of its spelling."""
    unknown = len(rows)
    hashes = np.frombuffer(b"".join(map(spell, words)), np.int64).reshape(len(words), -1)
    return np.column_stack([[rows.get(key, unknown) for key in map(word_key, words)], hashes])


def hash_parts(parts: Iterable[str], n_hashes: int) -> bytes:
    return array("q", [hash_string(part) % n_hashes for part in parts]).tobytes()
