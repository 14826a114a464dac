"""The optimizer Muon, for `spacy train`."""

from collections.abc import Iterable
from typing import Any

import torch
from spacy.util import registry
from thinc.api import Optimizer, xp2torch
from torch import Tensor

from ..nn.muon import MIN_SIDE, muon_step

_WARMUP_STEPS = 50
# A matrix that is more oblong is an embedding table.
_MAX_ASPECT = 16


@registry.optimizers("spacy_docrel.Muon.v1")
class Muon(Optimizer):
    """Muon moves the hidden matrices. Adam moves the other weights, and decays and averages all."""

    def __init__(
        self, learn_rate: float | Iterable[float], L2: float = 0.0, use_averages: bool = True
    ) -> None:
        rate: Any = learn_rate
        super().__init__(rate, L2=L2, grad_clip=0.0, use_averages=use_averages)
        self._momenta: dict[tuple[int, str], Tensor] = {}

    def __call__(
        self, key: tuple[int, str], weights: Any, gradient: Any, *, lr_scale: float = 1.0
    ) -> Any:
        if _is_hidden_matrix(weights.shape):
            slope = xp2torch(gradient)
            if key not in self._momenta:
                self._momenta[key] = torch.zeros_like(slope)
            rate = self.learn_rate * lr_scale * min((self.nr_update[key] + 1) / _WARMUP_STEPS, 1)
            muon_step(xp2torch(weights), slope, self._momenta[key], rate)
            slope.zero_()
        return super().__call__(key, weights, gradient, lr_scale=lr_scale)


def _is_hidden_matrix(shape: tuple[int, ...]) -> bool:
    return len(shape) == 2 and min(shape) >= max(MIN_SIDE, max(shape) / _MAX_ASPECT)
