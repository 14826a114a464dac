"""From the scores of candidate pairs to links."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from .annotation import Link
from .instances import Instance


@dataclass
class Scored:
    instance: Instance
    scores: np.ndarray  # (n_pairs, n_labels) probabilities
    evidence: np.ndarray  # (n_pairs, 2) sentences of the head and of the tail


def links_above(
    scored: Scored, threshold: float, labels: Sequence[str], symmetric: Collection[str]
) -> list[Link]:
    """Return the links that reach the threshold. A symmetric one is given once, in text order."""
    scores, is_repeat = _merge_directions(scored, labels, symmetric)
    return _links(scored, scores, labels, *np.nonzero((scores >= threshold) & ~is_repeat))


def best_links(
    scored: Scored, pairs: np.ndarray, labels: Sequence[str], symmetric: Collection[str]
) -> list[Link]:
    """Return the likeliest link for each of these candidates, however low its score."""
    scores, _ = _merge_directions(scored, labels, symmetric)
    rows = scored.instance.pair_rows(pairs)
    return _links(scored, scores, labels, rows, scores[rows].argmax(axis=1))


def _merge_directions(
    scored: Scored, labels: Sequence[str], symmetric: Collection[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Average both directions of symmetric labels, and mark the second of the two."""
    pairs = scored.instance.pairs
    reverse = scored.instance.pair_rows(pairs[:, ::-1])
    merged = (reverse >= 0)[:, None] & np.array([label in symmetric for label in labels])
    scores = np.where(merged, (scored.scores + scored.scores[reverse]) / 2, scored.scores)
    return scores, merged & (pairs[:, :1] > pairs[:, 1:])


def _links(
    scored: Scored, scores: np.ndarray, labels: Sequence[str], rows: np.ndarray, columns: np.ndarray
) -> list[Link]:
    groups, sentences = scored.instance.groups, scored.instance.sentences
    return [
        Link(
            groups[head],
            labels[label],
            groups[tail],
            score,
            tuple(sentences.offsets[sentence] for sentence in sorted(set(evidence))),
            sentences.separate(groups[head], groups[tail]),
        )
        for (head, tail), label, score, evidence in zip(
            scored.instance.pairs[rows].tolist(),
            columns.tolist(),
            scores[rows, columns].tolist(),
            scored.evidence[rows].tolist(),
            strict=True,
        )
    ]
