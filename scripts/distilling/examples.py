"""Annotated documents as the arrays that teachers and students train on."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spacy_docrel.features.instances import Instance
from spacy_docrel.features.passages import MAX_NODES

_MAX_WORDS = 900


class Guesses(NamedTuple):
    """The mentions that teachers think possible."""

    spans: np.ndarray  # (n, 3) first word, one past the last, and type
    chances: np.ndarray  # (n,)


class Example(NamedTuple):
    instance: Instance
    marks_type: np.ndarray  # (n_types,) whether the mentions of this type are all there
    targets: np.ndarray  # (n_pairs, n_labels)
    is_known: np.ndarray  # (n_pairs, n_labels)
    n_relations: int  # also those that no candidate pair covers
    # By whose rules it was annotated: 0 for a pipeline's own, or else the number of its corpus.
    conventions: int = 0
    # What the NER is to learn, if not the mentions of the instance.
    guesses: Guesses | None = None

    @property
    def mentions(self) -> Guesses:
        if self.guesses:
            return self.guesses
        own = self.instance
        spans = np.column_stack([own.mention_words, own.entity_type[own.mention_entity]])
        return Guesses(spans, np.ones(len(spans), dtype=np.float32))

    def only_mentions(self) -> "Example":
        instance = replace(self.instance, pairs=self.instance.pairs[:0])
        return self._replace(
            instance=instance, targets=self.targets[:0], is_known=self.is_known[:0]
        )

    def only_relations(self) -> "Example":
        return self._replace(marks_type=self.marks_type & False)


def usable(*examples: Example) -> list[Example]:
    """Leave out the empty documents, and the few that are too large for one graph."""
    return [
        example
        for example in examples
        for own in [example.instance]
        if (example.marks_type.any() or len(own.pairs))
        and 0 < len(own.words) <= _MAX_WORDS
        and len(own.entities) + len(own.mention_entity) + len(own.sentence_lengths) <= MAX_NODES
    ]


def for_mentions(examples: Iterable[Example]) -> list[Example]:
    return [own.only_mentions() for own in examples]


def for_relations(examples: Iterable[Example]) -> list[Example]:
    return [own.only_relations() for own in examples if len(own.targets)]
