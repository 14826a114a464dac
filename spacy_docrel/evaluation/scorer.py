"""Precision, recall and F1 of predicted relations."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from spacy.scorer import PRFScore
from spacy.training import Example
from spacy.util import registry

from ..document.reader import DocReader
from ..document.relations import has_relations
from ..document.storage import load_relations
from .matching import Matching, Outcome, match_all

SCORER = "spacy_docrel.relation_scorer.v1"
_N_BINS = 10


@registry.scorers(SCORER)
def make_relation_scorer() -> Callable[..., dict[str, Any]]:
    return score_relations


def score_relations(
    examples: Iterable[Example],
    *,
    reader: DocReader,
    has_ids: bool = True,
    matching: Matching | None = None,
    **_: Any,
) -> dict[str, Any]:
    """Score the examples whose relations are annotated. Without any, each score is None."""
    annotated = [example for example in examples if has_relations(example.reference)]
    golds = [reader.gold(example.reference) for example in annotated]
    predicted = [load_relations(example.predicted) or [] for example in annotated]
    matching, outcomes = match_all(golds, predicted, matching, has_ids)
    scores = summarise(outcomes, matching)
    return scores if annotated else dict.fromkeys(scores)


def summarise(outcomes: Sequence[Sequence[Outcome]], matching: Matching) -> dict[str, Any]:
    tallies = {name: PRFScore() for name in ("rel", "rel_intra", "rel_inter", "rel_pair")}
    per_label: dict[str, PRFScore] = defaultdict(PRFScore)
    for own in outcomes:
        tallies["rel_pair"].score_set(
            {outcome.pair for outcome in own if outcome.predicted},
            {outcome.pair for outcome in own if outcome.gold},
        )
        for outcome in own:
            place = tallies["rel_inter" if outcome.is_cross_sentence else "rel_intra"]
            for tally in (tallies["rel"], per_label[outcome.label], place):
                tally.tp += outcome.is_right
                tally.fp += outcome.gold is None
                tally.fn += outcome.predicted is None
    scores = {
        f"{prefix}_{key}": value
        for prefix, tally in tallies.items()
        for key, value in _summary(tally).items()
    }
    scored = [outcome for own in outcomes for outcome in own if outcome.score is not None]
    error = calibration_error([own.score or 0 for own in scored], [own.is_right for own in scored])
    return scores | {
        "rel_per_type": {label: _summary(per_label[label]) for label in sorted(per_label)},
        "rel_calibration_error": error,
        "rel_matched_by": matching,
    }


def calibration_error(scores: Sequence[float], are_right: Sequence[bool]) -> float:
    """Return the mean gap between score and precision, over bins of equal width."""
    bins = (np.array(scores) * _N_BINS).astype(int).clip(max=_N_BINS - 1)
    gaps = np.bincount(bins, np.subtract(scores, are_right, dtype=float))
    return float(np.abs(gaps).sum() / max(len(scores), 1))


def _summary(tally: PRFScore) -> dict[str, Any]:
    return {"p": tally.precision, "r": tally.recall, "f": tally.fscore, "gold": tally.tp + tally.fn}
