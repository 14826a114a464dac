"""From the scores of candidate pairs to links."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .annotation import Link
from .instances import Instance


@dataclass
class Scored:
    instance: Instance
    scores: np.ndarray  # (n_pairs, n_labels) probabilities
    is_repeat: np.ndarray  # (n_pairs, n_labels) the second direction of a symmetric relation
    evidence: np.ndarray  # (n_pairs, 2) sentences of the head and of the tail


def merge_directions(
    instance: Instance, scores: np.ndarray, is_symmetric: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Average both directions of the labels that are symmetric, and mark the second of the two."""
    pairs = instance.pairs
    reverse = instance.pair_rows(pairs[:, ::-1])
    merged = (reverse >= 0)[:, None] & is_symmetric
    scores = np.where(merged, (scores + scores[reverse]) / 2, scores)
    return scores, merged & (pairs[:, :1] > pairs[:, 1:])


def deciding_scores(scores: np.ndarray, *, exclusive: bool) -> np.ndarray:
    """Return what the threshold is compared with. Where labels exclude each other, the best
    one gets the chance that the pair is related at all, and the others are out."""
    if not exclusive:
        return scores
    is_best = np.arange(scores.shape[1]) == scores.argmax(axis=1, keepdims=True)
    return np.where(is_best, scores.sum(axis=1, keepdims=True), -1)


def links_above(
    scored: Scored, threshold: float, labels: Sequence[str], *, exclusive: bool
) -> list[Link]:
    """Return the links that reach the threshold. A symmetric one is given once, in text order."""
    is_kept = deciding_scores(scored.scores, exclusive=exclusive) >= threshold
    return _links(scored, labels, *np.nonzero(is_kept & ~scored.is_repeat))


def best_links(scored: Scored, pairs: np.ndarray, labels: Sequence[str]) -> list[Link]:
    """Return the likeliest link for each of these candidates, however low its score."""
    rows = scored.instance.pair_rows(pairs)
    return _links(scored, labels, rows, scored.scores[rows].argmax(axis=1))


def _links(
    scored: Scored, labels: Sequence[str], rows: np.ndarray, columns: np.ndarray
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
            scored.scores[rows, columns].tolist(),
            scored.evidence[rows].tolist(),
            strict=True,
        )
    ]
