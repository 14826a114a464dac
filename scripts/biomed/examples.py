"""Annotated documents as the arrays that the joint model trains on."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from spacy_docrel.document.annotation import Mention
from spacy_docrel.document.content import Content
from spacy_docrel.features.instances import Instance, make_instance
from spacy_docrel.features.passages import MAX_NODES
from spacy_docrel.features.targets import pair_targets
from spacy_docrel.formats.record import Record
from spacy_docrel.preparing.plan import gold_of

from .labels import LABELS, READER, SCHEMA, TYPES, Question

_MAX_WORDS = 900


class Example(NamedTuple):
    instance: Instance
    marks_type: np.ndarray  # (n_types,) whether the mentions of this type are all there
    targets: np.ndarray  # (n_pairs, n_labels)
    is_known: np.ndarray  # (n_pairs, n_labels)
    n_relations: int  # also those that no candidate pair covers


def example_of(
    record: Record,
    types: Collection[str],
    questions: Collection[Question],
    found: Iterable[Mention] | None = None,
) -> Example:
    """With `found`, the relations are to be learned between those mentions, not the gold ones."""
    gold = gold_of(record, READER)
    content = gold.content if found is None else Content(record.text, found)
    instance = make_instance(content, READER, SCHEMA)
    is_known = _answered(frozenset(questions))[tuple(instance.entity_type[instance.pairs].T)]
    is_asked = is_known.any(axis=1)
    instance.pairs = instance.pairs[is_asked]
    marks_type = np.array([name in types and found is None for name in TYPES])
    targets = pair_targets(instance, gold, LABELS)
    return Example(instance, marks_type, targets, is_known[is_asked], len(gold.facts))


def usable(examples: Iterable[Example]) -> Iterator[Example]:
    """Leave out the empty documents, and the few that are too large for one graph."""
    for example in examples:
        own = example.instance
        n_nodes = len(own.entities) + len(own.mention_entity) + len(own.sentence_lengths)
        teaches = example.marks_type.any() or len(own.pairs)
        if teaches and 0 < len(own.words) <= _MAX_WORDS and n_nodes <= MAX_NODES:
            yield example


@cache
def _answered(questions: frozenset[Question]) -> np.ndarray:
    answered = np.zeros((len(TYPES), len(TYPES), len(LABELS)), dtype=bool)
    for head, label, tail in questions:
        answered[TYPES.index(head), TYPES.index(tail), LABELS.index(label)] = True
    return answered
