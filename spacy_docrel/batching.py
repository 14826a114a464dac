"""Joining instances into one batch of index tensors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from thinc.api import get_torch_default_device

from .instances import Instance
from .nn.layout import Layout
from .schema import Schema
from .words import word_key

# On a CPU, larger batches only fall out of the cache.
_WORDS_PER_BATCH = {"cpu": 4_000, "cuda": 100_000}


class Output(NamedTuple):
    """What a model makes of a batch."""

    logits: np.ndarray  # (n_pairs, n_labels)
    evidence: np.ndarray | None  # (n_pairs, 2) mentions, numbered through the batch


@dataclass
class Batch:
    instances: Sequence[Instance]
    n_entity_types: int
    n_labels: int
    # Left by an encoder's backward pass, to be added to its input if the batch is run again.
    nudges: list[torch.Tensor] = field(default_factory=list)

    @classmethod
    def of(cls, instances: Sequence[Instance], schema: Schema) -> "Batch":
        return cls(instances, len(schema.entity_types), len(schema.labels))

    @cached_property
    def vocabulary(self) -> tuple[list[str], np.ndarray]:
        """The distinct words, and which of them each word of the batch is."""
        numbers: dict[str, int] = {}
        words = [numbers.setdefault(w, len(numbers)) for i in self.instances for w in i.words]
        return list(numbers), np.array(words, dtype=np.int64)

    @cached_property
    def layout(self) -> Layout:
        instances = self.instances
        n_words = [len(instance.words) for instance in instances]
        n_sentences = [len(instance.sentence_lengths) for instance in instances]
        n_entities = [len(instance.groups) for instance in instances]
        docs = np.arange(len(instances))
        distinct, words = self.vocabulary
        numbers: dict[str, int] = {}
        spellings = [numbers.setdefault(word_key(word), len(numbers)) for word in distinct]
        arrays = {
            "word_spelling": np.array(spellings)[words],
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


def group_by_size(instances: Sequence[Instance]) -> Iterator[list[int]]:
    """Yield the positions of instances to run together. Those without pairs need no run."""
    budget = _WORDS_PER_BATCH[get_torch_default_device().type]
    sizes = sorted((len(i.words), position) for position, i in enumerate(instances) if len(i.pairs))
    positions: list[int] = []
    for size, position in sizes:
        if positions and size * (len(positions) + 1) > budget:
            yield positions
            positions = []
        positions.append(position)
    if positions:
        yield positions


def _join(arrays: Sequence[np.ndarray], counts: Sequence[int]) -> np.ndarray:
    """Concatenate arrays of positions, given how many items each document has."""
    starts = np.cumsum(counts) - counts
    return np.concatenate([array + start for array, start in zip(arrays, starts, strict=True)])
