"""The gold relations of a document, as the answers for its candidate pairs."""

from collections.abc import Sequence

import numpy as np

from .annotation import Link
from .errors import DocRelError
from .gold import Gold
from .instances import Instance


def pair_targets(
    instance: Instance, gold: Gold, labels: Sequence[str], *, soft: bool = False
) -> np.ndarray:
    """Return `(n_pairs, n_labels)` of zero or one, or, if `soft`, of the relations' own scores.
    Relations with other labels are left out."""
    columns = {label: column for column, label in enumerate(labels)}
    related = [row for row in gold.related(instance.groups) if row[1] in columns]
    rows = instance.pair_rows(np.array([row[::2] for row in related], np.int64).reshape(-1, 2))
    targets = np.zeros((len(instance.pairs), len(labels)), dtype=np.float32)
    for row, (head, label, tail) in zip(rows.tolist(), related, strict=True):
        if row >= 0:
            claim = Link(instance.groups[head], label, instance.groups[tail])
            score = gold.facts[gold.fact(claim)].score if soft else None
            targets[row, columns[label]] = 1 if score is None else score
    return targets


def check_labels(instance: Instance, gold: Gold, labels: Sequence[str]) -> None:
    if {link.label for link in gold.links} <= set(labels):
        return
    if unknown := sorted({label for _, label, _ in gold.related(instance.groups)} - set(labels)):
        raise DocRelError(
            f"The training data has labels that the component was not initialized with: "
            f"{unknown}. Initialize it on all of the data."
        )


def related_pairs(instance: Instance, gold: Gold) -> np.ndarray:
    """Return the sorted `(n, 2)` entities that are related, whether candidates or not."""
    pairs = [(head, tail) for head, _, tail in gold.related(instance.groups)]
    return np.unique(np.array(pairs, np.int64).reshape(-1, 2), axis=0)
