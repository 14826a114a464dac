"""What a component learns from its training data before any weights: labels and type pairs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .candidates import nearby_pairs, sentence_offsets

# Beyond the sentence, most pairs of most types are never related, and would only cost time.
_MIN_RELATED_SHARE = 0.005


class Sample(NamedTuple):
    """One training document: each entity's type and sentences, and the related entities."""

    types: Sequence[str]
    sentences: Sequence[Sequence[int]]
    relations: Sequence[tuple[int, str, int]]


@dataclass(frozen=True)
class Schema:
    """`type_pairs` has rows of head type, tail type, and how many sentences the tail may
    stand before and after the head (None for any number). Types are in lower case."""

    labels: Sequence[str] = ()
    entity_types: Sequence[str] = ()
    type_pairs: Sequence[tuple[str, str, int | None, int | None]] = ()

    @cached_property
    def type_ids(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.entity_types)}

    @cached_property
    def reach(self) -> np.ndarray:
        """`(n_types, n_types, 2)`: the sentences before and after, or -1 for no candidates."""
        reach = np.full((len(self.entity_types), len(self.entity_types), 2), -1)
        for head, tail, *limits in self.type_pairs:
            reach[self.type_ids[head], self.type_ids[tail]] = [
                np.iinfo(np.int32).max if limit is None else limit for limit in limits
            ]
        return reach


def learn_schema(samples: Iterable[Sample], max_distance: int | None) -> Schema:
    labels: set[str] = set()
    entity_types: set[str] = set()
    # Both count (head type, tail type, sentences from head to tail).
    related: Counter[tuple[str, str, int]] = Counter()
    possible: Counter[tuple[str, str, int]] = Counter()
    for sample in samples:
        entity_types.update(sample.types)
        labels.update(label for _, label, _ in sample.relations)
        pairs = np.array([(head, tail) for head, _, tail in sample.relations], dtype=int)
        pairs = pairs.reshape(-1, 2)
        related.update(_cells(sample, pairs, sentence_offsets(sample.sentences, pairs)))
        if max_distance:
            possible.update(_cells(sample, *nearby_pairs(sample.sentences, max_distance)))

    def reach(head: str, tail: str, sign: int) -> int | None:
        if max_distance is None:
            return None
        cells = [(head, tail, sign * distance) for distance in range(1, max_distance + 1)]
        dense = (cell for cell in cells if related[cell] > _MIN_RELATED_SHARE * possible[cell])
        return max((abs(offset) for _, _, offset in dense), default=0)

    type_pairs = sorted({(head, tail) for head, tail, _ in related})
    return Schema(
        sorted(labels),
        sorted(entity_types),
        [(head, tail, reach(head, tail, -1), reach(head, tail, 1)) for head, tail in type_pairs],
    )


def _cells(
    sample: Sample, pairs: np.ndarray, offsets: np.ndarray
) -> Iterable[tuple[str, str, int]]:
    types = np.array(sample.types, dtype=object)
    return zip(types[pairs[:, 0]], types[pairs[:, 1]], offsets.tolist(), strict=True)
