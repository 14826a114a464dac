"""A small network that chooses one of several candidates, or none."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_MAX_SCORE = 80  # beyond it the odds overflow


@dataclass
class Ranker:
    """One hidden layer. The choice of no candidate has a fixed score of zero."""

    hidden: np.ndarray  # (n_features, width)
    bias: np.ndarray  # (width,)
    output: np.ndarray  # (width,)

    def probabilities(self, choices: Sequence[int], features: np.ndarray) -> dict[int, float]:
        """Return each choice's probability. One that is listed several times has their sum."""
        if not choices:
            return {}
        scores = np.maximum(features @ self.hidden + self.bias, 0) @ self.output
        odds = np.exp(np.minimum(scores, _MAX_SCORE)).tolist()
        probabilities, total = dict.fromkeys(choices, 0.0), sum(odds) + 1
        for choice, value in zip(choices, odds, strict=True):
            probabilities[choice] += value / total
        return probabilities
