"""Making scores mean what they say, and choosing the threshold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

# Most pairs score far below any threshold. They would set the slope where it does not matter.
_LOWEST_SCORE = 0.01
_THRESHOLDS = np.arange(1, 100) / 100
_F1_TOLERANCE = 0.01


@dataclass(frozen=True)
class Calibration:
    """Platt scaling, with one slope and a bias for each label. The default changes nothing."""

    slope: float = 1.0
    biases: Sequence[float] = ()
    threshold: float = 0.5
    # Whether it was fitted to scores that allow for the NER's doubts.
    weighs_mentions: bool = False

    def apply(self, scores: np.ndarray) -> np.ndarray:
        """`(n_pairs, n_labels)` probabilities to the same."""
        if not self.biases:
            return scores
        return sigmoid(self.slope * logit(scores) + self.biases)

    def with_label(self) -> "Calibration":
        """Make room for one more label, after the others."""
        return replace(self, biases=[*self.biases, 0.0]) if self.biases else self


def fit_calibration(
    scores: np.ndarray,
    targets: np.ndarray,
    counts: np.ndarray,
    *,
    exclusive: bool = False,
    n_gold: int | None = None,
) -> Calibration:
    """Fit probabilities to the truth, in the cells that count. All are `(n_pairs, n_labels)`.
    `n_gold` also counts the relations that no pair covers."""
    from scipy.optimize import minimize  # slow to import

    rows, labels = np.nonzero(counts & (scores >= _LOWEST_SCORE))
    logits, truth = logit(scores[rows, labels]), targets[rows, labels]
    identity = np.array([1.0, *np.zeros(scores.shape[1])])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        """The log loss, with a pull to the identity for labels that have few examples."""
        fitted, moved = weights[0] * logits + weights[1:][labels], weights - identity
        errors = sigmoid(fitted) - truth
        gradient = np.array([errors @ logits, *np.bincount(labels, errors, scores.shape[1])])
        return (
            np.logaddexp(0, fitted) - truth * fitted
        ).sum() + moved @ moved, gradient + 2 * moved

    bounds = [(0.1, None), *[(None, None)] * scores.shape[1]]
    slope, *biases = minimize(loss, identity, jac=True, bounds=bounds).x.tolist()
    calibrated = Calibration(slope, biases).apply(scores)
    deciding = deciding_scores(calibrated * counts, exclusive=exclusive)
    return Calibration(slope, biases, _threshold(deciding[counts], targets[counts], n_gold))


def deciding_scores(scores: np.ndarray, *, exclusive: bool) -> np.ndarray:
    """Return what the threshold is compared with. Where labels exclude each other, the best
    one gets the chance that the pair is related at all, and the others are out."""
    if not exclusive:
        return scores
    is_best = np.arange(scores.shape[1]) == scores.argmax(axis=1, keepdims=True)
    return np.where(is_best, scores.sum(axis=1, keepdims=True), -1)


def _threshold(scores: np.ndarray, truth: np.ndarray, n_gold: int | None) -> float:
    """Of the thresholds with about the best F1, return the one nearest to half that F1.

    For calibrated scores that is the optimum (Lipton et al. 2014), and it moves much less from
    one sample to the next than the peak of the curve does.
    """
    if not truth.any():
        return Calibration.threshold
    every, right = np.sort(scores), np.sort(scores[truth > 0])
    n_found, n_right = (len(s) - np.searchsorted(s, _THRESHOLDS) for s in (every, right))
    f1 = 2 * n_right / (n_found + (n_gold or len(right)))
    good = _THRESHOLDS[f1 >= f1.max() - _F1_TOLERANCE]
    return float(good[np.abs(good - f1.max() / 2).argmin()])


def sigmoid(logits: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-logits))


def logit(scores: np.ndarray) -> np.ndarray:
    scores = scores.astype(np.float64).clip(1e-12, 1 - 1e-7)
    return np.log(scores) - np.log1p(-scores)
