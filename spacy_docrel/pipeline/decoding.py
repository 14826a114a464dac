"""From the scores of candidates to mentions and relations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..architectures.span_finder import FoundSpans
from ..document.annotation import Mention, Relation
from ..document.storage import load_mention_scores
from ..features.instances import Instance
from ..linking.hypernyms import hypernyms_among
from .calibration import Calibration, deciding_scores, logit, sigmoid


@dataclass
class Scored:
    instance: Instance
    scores: np.ndarray  # (n_pairs, n_labels) probabilities
    # (n_pairs, n_labels) the label suits the types, and is no symmetric one the second time
    is_possible: np.ndarray
    evidence: np.ndarray  # (n_pairs, 2) sentences of the head and of the tail

    def calibrated(self, calibration: Calibration) -> "Scored":
        scores = self.weighed_scores if calibration.weighs_mentions else self.scores
        return replace(self, scores=calibration.apply(scores))

    @property
    def weighed_scores(self) -> np.ndarray:
        """The scores, times the chance that the NER got a mention of each entity right."""
        doc, entities = self.instance.doc, self.instance.entities
        if doc is None or not (known := load_mention_scores(doc)):
            return self.scores
        chances = np.array([max(known.get(own, 1.0) for own in e.mentions) for e in entities])
        return self.scores * chances[self.instance.pairs].prod(axis=1, keepdims=True)


def best_mentions(
    found: FoundSpans, word_places: Sequence[np.ndarray], labels: Sequence[str], threshold: float
) -> list[dict[Mention, float]]:
    """Take the likeliest spans that do not overlap, with their scores. `word_places` has those of
    each text."""
    places, ends = np.concatenate(word_places), np.cumsum([len(own) for own in word_places])
    scores = sigmoid(found.logits[len(places) :])
    best, is_taken = scores.max(axis=1, initial=0), bytearray(len(places))
    rows = np.flatnonzero(best >= threshold)
    rows = rows[np.argsort(-best[rows], kind="stable")]
    spans = found.spans[rows]
    columns = (
        *spans.T,
        ends.searchsorted(spans[:, 0], side="right"),
        places[spans[:, 0], 0],
        places[spans[:, 1] - 1, 1],
        scores[rows].argmax(axis=1),
    )
    mentions: list[dict[Mention, float]] = [{} for _ in word_places]
    ranked = zip(np.stack(columns, axis=1).tolist(), best[rows].tolist(), strict=True)
    for (first, after, text, start, end, label), score in ranked:
        if not any(is_taken[first:after]):
            is_taken[first:after] = b"\1" * (after - first)
            mentions[text][Mention(start, end, labels[label])] = score
    return mentions


def merge_directions(
    instance: Instance, scores: np.ndarray, is_symmetric: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Average both directions of the labels that are symmetric, and mark the second of the two."""
    pairs = instance.pairs
    reverse = instance.pair_rows(pairs[:, ::-1])
    merged = (reverse >= 0)[:, None] & is_symmetric
    scores = np.where(merged, (scores + scores[reverse]) / 2, scores)
    return scores, merged & (pairs[:, :1] > pairs[:, 1:])


def penalize_hypernyms(instance: Instance, scores: np.ndarray, penalty: float) -> np.ndarray:
    """Lower the log odds of a pair as far as its head is related to a kind of its tail."""
    broader = hypernyms_among(instance.entities)
    rivals = [
        (row, head, above)
        for row, (head, tail) in enumerate(instance.pairs.tolist())
        for above in broader[tail]
    ]
    if not rivals:
        return scores
    table = np.array(rivals)
    narrow, broad = table[:, 0], instance.pair_rows(table[:, 1:])
    best = np.zeros_like(scores)
    np.maximum.at(best, broad[broad >= 0], scores[narrow[broad >= 0]])
    return np.where(best > 0, sigmoid(logit(scores) - penalty * best), scores)


def relations_above(
    scored: Scored, threshold: float, labels: Sequence[str], *, exclusive: bool
) -> list[Relation]:
    """Return the relations that reach the threshold. A symmetric one comes once."""
    is_kept = deciding_scores(scored.scores * scored.is_possible, exclusive=exclusive) >= threshold
    return _relations(scored, labels, *np.nonzero(is_kept & scored.is_possible))


def best_relations(scored: Scored, pairs: np.ndarray, labels: Sequence[str]) -> list[Relation]:
    """Return the likeliest relation for each of these candidates, however low its score."""
    rows = scored.instance.pair_rows(pairs)
    best = scored.scores[rows].argmax(axis=1)
    is_kept = scored.is_possible[rows, best]
    return _relations(scored, labels, rows[is_kept], best[is_kept])


def _relations(
    scored: Scored, labels: Sequence[str], rows: np.ndarray, columns: np.ndarray
) -> list[Relation]:
    entities, sentences = scored.instance.entities, scored.instance.sentences
    return [
        Relation(
            entities[head],
            labels[label],
            entities[tail],
            score,
            tuple(sentences.offsets[sentence] for sentence in sorted(set(evidence))),
            sentences.separate(entities[head], entities[tail]),
        )
        for (head, tail), label, score, evidence in zip(
            scored.instance.pairs[rows].tolist(),
            columns.tolist(),
            scored.scores[rows, columns].tolist(),
            scored.evidence[rows].tolist(),
            strict=True,
        )
    ]
