"""Biomedical documents as examples."""

from collections.abc import Collection
from functools import cache

import numpy as np

from spacy_docrel.features.instances import make_instance
from spacy_docrel.features.targets import pair_targets
from spacy_docrel.formats.record import Record
from spacy_docrel.preparing.plan import gold_of

from ..distilling.examples import Example
from .labels import LABELS, READER, SCHEMA, TYPES, Question


def example_of(record: Record, types: Collection[str], questions: Collection[Question]) -> Example:
    gold = gold_of(record, READER)
    instance = make_instance(gold.content, READER, SCHEMA)
    is_known = _answered(frozenset(questions))[tuple(instance.entity_type[instance.pairs].T)]
    is_asked = is_known.any(axis=1)
    instance.pairs = instance.pairs[is_asked]
    marks_type = np.array([name in types for name in TYPES])
    targets = pair_targets(instance, gold, LABELS)
    return Example(instance, marks_type, targets, is_known[is_asked], len(gold.facts))


@cache
def _answered(questions: frozenset[Question]) -> np.ndarray:
    answered = np.zeros((len(TYPES), len(TYPES), len(LABELS)), dtype=bool)
    for head, label, tail in questions:
        answered[TYPES.index(head), TYPES.index(tail), LABELS.index(label)] = True
    return answered
