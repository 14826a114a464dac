"""Training word vectors by skip-gram with negative sampling (Mikolov et al. 2013)."""

from array import array
from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import Tensor

from ..document.words import word_keys
from ..errors import DocRelError

_MIN_COUNT = 3
# A word that makes up more than this share of the text is left out of some of its places.
_FREQUENT = 1e-4
_WINDOW, _NEGATIVES = 8, 5
# Neighbouring words are a block. Its pairs, and those with its random words, are matrix products.
_BLOCK, _RANDOM_WORDS, _BLOCKS_PER_STEP = 32, 16, 32
_LEARN_RATE = 0.1


def train_vectors(
    texts: Iterable[str],
    *,
    width: int,
    max_words: int,
    epochs: int,
    seed: int,
    on_epoch: Callable[[], object],
) -> tuple[list[str], np.ndarray]:
    """Return the words as the encoder reads them, the most frequent first, and their vectors."""
    words, text, paragraph = _numbered(texts, max_words)
    counts = np.bincount(text)
    random = np.random.default_rng(seed)
    model = _SkipGram(torch.from_numpy(random.uniform(-1, 1, (len(words), width)) / width).float())
    rarity = _FREQUENT * len(text) / counts
    kept_share, noise = (rarity**0.5 + rarity).astype(np.float32), np.cumsum(counts**0.75)
    for _ in range(epochs):
        is_kept = random.random(len(text), np.float32) < kept_share[text]
        blocks, paragraphs = (_in_blocks(own[is_kept]) for own in (text, paragraph))
        order = random.permutation(len(blocks))
        for start in range(0, len(order), _BLOCKS_PER_STEP):
            own = order[start : start + _BLOCKS_PER_STEP]
            others = noise.searchsorted(noise[-1] * random.random((len(own), _RANDOM_WORDS)))
            model.learn(*map(torch.from_numpy, (blocks[own], paragraphs[own], others)))
        on_epoch()
    return words, model.vectors.numpy()


class _SkipGram:
    """Each word has a rate of its own (Adagrad), so that the frequent ones stay stable."""

    def __init__(self, vectors: Tensor) -> None:
        self.vectors, self._contexts = vectors, torch.zeros_like(vectors)
        self._squares = torch.zeros(2, len(vectors))
        apart = (torch.arange(_BLOCK)[:, None] - torch.arange(_BLOCK)).abs()
        self._nearness = (1 - (apart - 1) / _WINDOW).clamp(min=0).fill_diagonal_(0)
        self._truth = (torch.arange(_BLOCK + _RANDOM_WORDS) < _BLOCK).float()

    def learn(self, blocks: Tensor, paragraphs: Tensor, random_words: Tensor) -> None:
        near = self._nearness * (paragraphs[:, :, None] == paragraphs[:, None, :])
        far = near.sum(2, keepdim=True).expand(-1, -1, _RANDOM_WORDS) * _NEGATIVES / _RANDOM_WORDS
        others = torch.cat([blocks, random_words], dim=1)
        vectors, contexts = self.vectors[blocks], self._contexts[others]
        errors = (self._truth - (vectors @ contexts.mT).sigmoid_()).mul_(torch.cat([near, far], 2))
        _move(self.vectors, self._squares[0], blocks.flatten(), errors @ contexts)
        _move(self._contexts, self._squares[1], others.flatten(), errors.mT @ vectors)


def _in_blocks(values: np.ndarray) -> np.ndarray:
    return np.resize(values, (len(values) // _BLOCK + 1, _BLOCK))


def _move(table: Tensor, squares: Tensor, rows: Tensor, directions: Tensor) -> None:
    directions = directions.flatten(0, 1)
    squares.index_add_(0, rows, directions.square().mean(1))
    rates = _LEARN_RATE * (squares[rows] + 1e-3).rsqrt()
    table.index_add_(0, rows, directions.mul_(rates[:, None]))


def _numbered(
    paragraphs: Iterable[str], max_words: int
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Return the frequent words, the text as their numbers, and the paragraph of each."""
    numbers: dict[str, int] = {}
    text, lengths = array("i"), []
    for keys in map(word_keys, paragraphs):
        text.extend(numbers.setdefault(key, len(numbers)) for key in keys)
        lengths.append(len(keys))
    counts = np.bincount(np.frombuffer(text, np.int32))
    frequent = np.argsort(-counts, kind="stable")[: min((counts >= _MIN_COUNT).sum(), max_words)]
    if len(frequent) < 2:
        raise DocRelError(
            f"Fewer than two words occur {_MIN_COUNT} times. "
            "Give more text: useful vectors take millions of words."
        )
    ranks = np.full(len(counts), -1, dtype=np.int32)
    ranks[frequent] = np.arange(len(frequent))
    ranked, words = ranks[np.frombuffer(text, np.int32)], list(numbers)
    paragraph = np.arange(len(lengths), dtype=np.int32).repeat(lengths)
    return [words[number] for number in frequent], ranked[ranked >= 0], paragraph[ranked >= 0]
