"""What a component learns from its training data before any weights: labels and type pairs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..document.gold import Gold
from ..document.identifiers import standard_type
from ..document.reader import DocReader
from .candidates import UNLIMITED, nearby_pairs, sentence_offsets

# Beyond the sentence, most pairs of most types are never related, and would only cost time.
_MIN_RELATED_SHARE = 0.005


class Sample(NamedTuple):
    """One training document: each entity's type and sentences, and the related entities."""

    types: Sequence[str]
    sentences: Sequence[Sequence[int]]
    relations: Sequence[tuple[int, str, int]]

    @classmethod
    def of(cls, gold: Gold, reader: DocReader) -> "Sample":
        sentence_of = gold.content.sentences.index
        return cls(
            [reader.entity_type(entity.label) for entity in gold.entities],
            [[sentence_of(start) for start, _ in entity.mentions] for entity in gold.entities],
            gold.related(gold.entities),
        )


@dataclass(frozen=True)
class Schema:
    """`type_pairs` has rows of head type, tail type, and how many sentences the tail may
    stand before and after the head (None for any number). Types are in lower case.
    `label_types` has rows of head type, label and tail type. If there are any, a label is given
    only to the types that it has a row with."""

    labels: Sequence[str] = ()
    entity_types: Sequence[str] = ()
    type_pairs: Sequence[tuple[str, str, int | None, int | None]] = ()
    label_types: Sequence[tuple[str, str, str]] = ()

    def type_id(self, name: str) -> int | None:
        """Return the number of the type that has this name, or another name for the same."""
        return self.type_ids.get(name, self._ids_by_standard_type.get(standard_type(name)))

    def with_labels(self, labels: Sequence[str]) -> "Schema":
        """Add the labels that are new, for any of the pairs of types."""
        new = [label for label in labels if label not in self.labels]
        rows = [(head, label, tail) for head, tail, *_ in self.type_pairs for label in new]
        label_types = [*self.label_types, *rows] if self.label_types else ()
        return replace(self, labels=[*self.labels, *new], label_types=label_types)

    @cached_property
    def type_ids(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.entity_types)}

    @cached_property
    def reach(self) -> np.ndarray:
        """`(n_types, n_types, 2)`: the sentences before and after, or -1 for no candidates."""
        reach = np.full((len(self.entity_types), len(self.entity_types), 2), -1)
        for head, tail, *limits in self.type_pairs:
            reach[self.type_ids[head], self.type_ids[tail]] = [
                UNLIMITED if limit is None else limit for limit in limits
            ]
        return reach

    @cached_property
    def allowed_labels(self) -> np.ndarray:
        """`(n_types, n_types, n_labels)` booleans."""
        n_types = len(self.entity_types)
        allowed = np.full((n_types, n_types, len(self.labels)), not self.label_types)
        for head, label, tail in self.label_types:
            allowed[self.type_ids[head], self.type_ids[tail], self.labels.index(label)] = True
        # Types that are never related are no candidates. If asked about, they may have any label.
        return allowed | ~allowed.any(axis=2, keepdims=True)

    @cached_property
    def _ids_by_standard_type(self) -> dict[str, int]:
        return {standard_type(name): number for name, number in self.type_ids.items()}


def learn_schema(samples: Iterable[Sample], max_distance: int | None) -> Schema:
    label_types: set[tuple[str, str, str]] = set()
    entity_types: set[str] = set()
    # Both count (head type, tail type, sentences from head to tail).
    related: Counter[tuple[str, str, int]] = Counter()
    possible: Counter[tuple[str, str, int]] = Counter()
    for sample in samples:
        entity_types.update(sample.types)
        label_types.update(
            (sample.types[a], label, sample.types[b]) for a, label, b in sample.relations
        )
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
        sorted({label for _, label, _ in label_types}),
        sorted(entity_types),
        [(head, tail, reach(head, tail, -1), reach(head, tail, 1)) for head, tail in type_pairs],
        sorted(label_types),
    )


def _cells(
    sample: Sample, pairs: np.ndarray, offsets: np.ndarray
) -> Iterable[tuple[str, str, int]]:
    heads, tails = np.array(sample.types, dtype=object)[pairs].T
    return zip(heads, tails, offsets.tolist(), strict=True)
