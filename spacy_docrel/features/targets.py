"""The gold annotation of a document, as the answers that a network should give."""

from collections.abc import Sequence

import numpy as np

from ..document.annotation import Mention, Relation
from ..document.gold import Fact, Gold
from .instances import Instance


def gold_rows(instance: Instance, gold: Gold, *, by_id: bool = False) -> list[tuple[int, Fact]]:
    """Return each candidate pair that is related, with the fact that it is."""
    entities, related = instance.entities, gold.related(instance.entities, by_id=by_id)
    rows = instance.pair_rows(_pairs(related)).tolist()
    return [
        (row, gold.fact(Relation(entities[head], label, entities[tail])))
        for row, (head, label, tail) in zip(rows, related, strict=True)
        if row >= 0
    ]


def pair_targets(
    instance: Instance,
    gold: Gold,
    labels: Sequence[str],
    *,
    soft: bool = False,
    by_id: bool = False,
) -> np.ndarray:
    """Return `(n_pairs, n_labels)` of zero or one, or, if `soft`, of the relations' own scores.
    Relations with other labels are left out."""
    targets = np.zeros((len(instance.pairs), len(labels)), dtype=np.float32)
    for row, fact in gold_rows(instance, gold, by_id=by_id):
        if fact[1] in labels:
            score = gold.facts[fact].score if soft else None
            targets[row, labels.index(fact[1])] = 1 if score is None else score
    return targets


def known_targets(
    instance: Instance, gold: Gold, labels: Sequence[str], *, soft: bool = False
) -> np.ndarray:
    """As `pair_targets`, but with NaN for what was not annotated."""
    targets = pair_targets(instance, gold, labels, soft=soft)
    targets[~gold.knows(instance.entities, instance.pairs, labels) & (targets == 0)] = np.nan
    return targets


def related_pairs(instance: Instance, gold: Gold) -> np.ndarray:
    """Return the sorted `(n, 2)` entities that are related, whether candidates or not."""
    return np.unique(_pairs(gold.related(instance.entities)), axis=0)


def gold_spans(
    instance: Instance, mentions: Sequence[Mention], labels: Sequence[str]
) -> np.ndarray:
    """Return `(n, 3)`: the first word, one past the last, and the label of each of these mentions
    that is in the instance. A mention that ends inside a word gets all of it."""
    rows = [(m.start, m.end, labels.index(m.label)) for m in mentions if m.label in labels]
    start, end, label = np.array(rows, np.int64).reshape(-1, 3).T
    word_starts, word_ends = instance.word_places.T
    first, after = word_ends.searchsorted(start, side="right"), word_starts.searchsorted(end)
    return np.stack([first, after, label], axis=1)[first < after]


def _pairs(related: Sequence[tuple[int, str, int]]) -> np.ndarray:
    return np.array([(head, tail) for head, _, tail in related], np.int64).reshape(-1, 2)
