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
    # Single verdicts: a mention of the head, one of the tail, and the label. Without a label, the
    # verdict is on all that could hold between the two.
    verdicts: Sequence[tuple[Offsets, Offsets, str | None]] | None = None

    def renamed(self, name: Callable[[str], str]) -> "Coverage":
        """Give the labels of relations and of entities other names."""
        return Coverage(
            self.labels and [*map(name, self.labels)],
            self.type_pairs and [(name(head), name(tail)) for head, tail in self.type_pairs],
            self.entity_labels and [*map(name, self.entity_labels)],
            self.places,
            self.verdicts and [(a, b, label and name(label)) for a, b, label in self.verdicts],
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
        cells = is_known[:, None] & _are_among(labels, self.labels)
        return cells if self.verdicts is None else cells & self._judged(entities, pairs, labels)

    def has_spans(self, spans: np.ndarray, labels: Sequence[str]) -> np.ndarray:
        """Return `(n_spans, n_labels)`: whether a mention would be annotated if it were one."""
        return self._has_places(spans)[:, None] & _are_among(labels, self.entity_labels)

    def _judged(
        self, entities: Sequence[Entity], pairs: np.ndarray, labels: Sequence[str]
    ) -> np.ndarray:
        cells = np.zeros((len(pairs), len(labels)), dtype=bool)
        for head, tail, label in self.verdicts or ():
            is_head, is_tail = (
                np.array([tuple(place) in own.mentions for own in entities], dtype=bool)[pairs]
                for place in (head, tail)
            )
            rows = is_head[:, 0] & is_tail[:, 1] | is_head[:, 1] & is_tail[:, 0] & (label is None)
            cells[rows] |= _are_among(labels, None if label is None else [label])
        return cells

    def _has_places(self, places: Sequence[Offsets] | np.ndarray) -> np.ndarray:
        start, end = np.array(places, dtype=np.int64).reshape(-1, 2).T
        if self.places is None:
            return np.ones(len(start), dtype=bool)
        starts, ends = np.array([(-1, -1), *sorted(self.places)]).T
        return end <= np.maximum.accumulate(ends)[starts.searchsorted(start, side="right") - 1]


EVERYTHING = Coverage()


def _are_among(labels: Sequence[str], wanted: Sequence[str] | None) -> np.ndarray:
    return np.array([wanted is None or label in wanted for label in labels], dtype=bool)
