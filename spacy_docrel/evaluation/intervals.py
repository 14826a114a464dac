"""How far an F1 would move with other documents of the same kind."""

from collections.abc import Sequence

import numpy as np

from .matching import Outcome

_N_SAMPLES = 1_000
_PERCENTILES = (2.5, 97.5)


def f1_interval(outcomes: Sequence[Sequence[Outcome]]) -> tuple[float, float]:
    """Return the 95% bootstrap interval. It draws whole documents, whose errors come in runs."""
    counts = np.array([_counts(own) for own in outcomes]).reshape(-1, 2)
    # Documents with the same counts are one kind, so neither their order nor their number matters.
    kinds, sizes = np.unique(counts, axis=0, return_counts=True)
    drawn = np.random.default_rng(0).multinomial(len(counts), sizes / len(counts), _N_SAMPLES)
    n_right, n_gold_and_predicted = (drawn @ kinds).T
    low, high = np.percentile(2 * n_right / n_gold_and_predicted.clip(min=1), _PERCENTILES).tolist()
    return low, high


def _counts(outcomes: Sequence[Outcome]) -> tuple[int, int]:
    n_right = sum(outcome.is_right for outcome in outcomes)
    return n_right, len(outcomes) + n_right
