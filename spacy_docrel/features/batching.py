"""Joining instances into one batch of index tensors."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, count
from typing import NamedTuple

import numpy as np
import torch
from thinc.api import get_torch_default_device

from ..document.words import word_key
from ..nn.layout import Layout
from .instances import Instance
from .schema import Schema

# A CPU encodes each distinct word once a batch, but past this size the gain is lost to the cache.
_WORDS_PER_BATCH, _WORDS_PER_GPU_BATCH = 16_000, 100_000

# glibc hands freed memory back to the system, and each batch would fault its pages in again.
# Once it has seen a large block freed, it keeps twice that much. Without this, the default model
# predicts 300 abstracts a second and not 380.
np.empty(31 * 2**20, dtype=np.uint8)


class Output(NamedTuple):
    """What a model makes of a batch."""

    logits: np.ndarray  # (n_pairs, n_labels)
    evidence: np.ndarray | None  # (n_pairs, 2) mentions, numbered through the batch


@dataclass
class Batch:
    instances: Sequence[Instance]
    n_entity_types: int
    n_labels: int
    # A batch of long documents is run in parts, which have numbers.
    part: int = 0
    # For adversarial training: what an encoder adds to the words of a part that is run again.
    perturbations: dict[int, torch.Tensor] = field(default_factory=dict)

    @classmethod
    def of(cls, instances: Sequence[Instance], schema: Schema) -> "Batch":
        return cls(instances, len(schema.entity_types), len(schema.labels))

    @cached_property
    def vocabulary(self) -> tuple[list[str], np.ndarray]:
        """The distinct words, and which of them each word of the batch is."""
        return _number([*chain.from_iterable(instance.words for instance in self.instances)])

    @cached_property
    def layout(self) -> Layout:
        instances = self.instances
        n_words = [len(instance.words) for instance in instances]
        n_sentences = [len(instance.sentence_lengths) for instance in instances]
        n_entities = [len(instance.entities) for instance in instances]
        docs = np.arange(len(instances))
        distinct, words = self.vocabulary
        _, spellings = _number([*map(word_key, distinct)])
        arrays = {
            "word_spelling": spellings[words],
            "sentence_doc": docs.repeat(n_sentences),
            "sentence_lengths": np.concatenate([i.sentence_lengths for i in instances]),
            "mention_words": _join([i.mention_words for i in instances], n_words),
            "mention_sentence": _join([i.mention_sentence for i in instances], n_sentences),
            "mention_entity": _join([i.mention_entity for i in instances], n_entities),
            "entity_doc": docs.repeat(n_entities),
            "entity_type": np.concatenate([i.entity_type for i in instances]),
            "pairs": _join([i.pairs for i in instances], n_entities),
        }
        device = get_torch_default_device()
        tensors = {name: torch.as_tensor(array, device=device) for name, array in arrays.items()}
        return Layout(n_docs=len(instances), **tensors)

    def split_pairs(self, rows: np.ndarray) -> list[np.ndarray]:
        """Split an array with a row for each pair into one for each instance."""
        return np.split(rows, np.cumsum([len(i.pairs) for i in self.instances])[:-1])


def group_by_size(sizes: Mapping[int, int]) -> Iterator[list[int]]:
    """Given the sizes of some numbered instances, yield the numbers of those to run together."""
    budget = _WORDS_PER_BATCH if get_torch_default_device().type == "cpu" else _WORDS_PER_GPU_BATCH
    positions: list[int] = []
    for position in sorted(sizes, key=sizes.__getitem__):
        if positions and sizes[position] * (len(positions) + 1) > budget:
            yield positions
            positions = []
        positions.append(position)
    if positions:
        yield positions


def sizes_to_score(instances: Iterable[Instance]) -> dict[int, int]:
    """Return the words or, if they are more, the pairs of the instances that have any pairs."""
    return {n: max(len(i.words), len(i.pairs)) for n, i in enumerate(instances) if len(i.pairs)}


def _number(words: Sequence[str]) -> tuple[list[str], np.ndarray]:
    numbers = dict(zip(dict.fromkeys(words), count()))
    return list(numbers), np.fromiter(map(numbers.__getitem__, words), np.int64, len(words))


def _join(arrays: Sequence[np.ndarray], counts: Sequence[int]) -> np.ndarray:
    """Concatenate arrays of positions, given how many items each document has."""
    starts = np.cumsum(counts) - counts
    return np.concatenate([array + start for array, start in zip(arrays, starts, strict=True)])
