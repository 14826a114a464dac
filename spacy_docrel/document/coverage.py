"""How much of a document was annotated. What was not is unknown, and not absent."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from .annotation import Entity, Offsets
from .identifiers import standard_type


class Coverage(NamedTuple):
    """What the annotators looked for, and where. None stands for everything."""

    labels: Sequence[str] | None = None
    type_pairs: Sequence[tuple[str, str]] | None = None  # in either direction
    entity_labels: Sequence[str] | None = None
    places: Sequence[Offsets] | None = None

    def renamed(self, name: Callable[[str], str]) -> "Coverage":
        """Give the labels of relations and of entities other names."""
        return Coverage(
            self.labels and [*map(name, self.labels)],
            self.type_pairs and [(name(head), name(tail)) for head, tail in self.type_pairs],
            self.entity_labels and [*map(name, self.entity_labels)],
            self.places,
        )

    def has_pairs(
        self, entities: Sequence[Entity], pairs: np.ndarray, labels: Sequence[str]
    ) -> np.ndarray:
        """Return `(n_pairs, n_labels)`: whether a relation would be annotated if it held."""
        is_known = np.ones(len(pairs), dtype=bool)
        if self.places is not None:
            # An entity that is also named elsewhere may be related there.
            is_inside = [self._has_places(entity.mentions).all() for entity in entities]
            is_known &= np.array(is_inside, dtype=bool)[pairs].all(axis=1)
        if self.type_pairs is not None:
            wanted = {frozenset(map(standard_type, pair)) for pair in self.type_pairs}
            types = [standard_type(entity.label) for entity in entities]
            is_wanted = [{types[head], types[tail]} in wanted for head, tail in pairs.tolist()]
            is_known &= np.array(is_wanted, dtype=bool)
        return is_known[:, None] & _are_among(labels, self.labels)

    def has_spans(self, spans: np.ndarray, labels: Sequence[str]) -> np.ndarray:
        """Return `(n_spans, n_labels)`: whether a mention would be annotated if it were one."""
        return self._has_places(spans)[:, None] & _are_among(labels, self.entity_labels)

    def _has_places(self, places: Sequence[Offsets] | np.ndarray) -> np.ndarray:
        start, end = np.array(places, dtype=np.int64).reshape(-1, 2).T
        if self.places is None:
            return np.ones(len(start), dtype=bool)
        starts, ends = np.array([(-1, -1), *sorted(self.places)]).T
        return end <= np.maximum.accumulate(ends)[starts.searchsorted(start, side="right") - 1]


EVERYTHING = Coverage()


def _are_among(labels: Sequence[str], wanted: Sequence[str] | None) -> np.ndarray:
    return np.array([wanted is None or label in wanted for label in labels], dtype=bool)
