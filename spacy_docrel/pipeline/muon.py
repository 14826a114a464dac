"""The optimizer Muon (Jordan et al. 2024), for `spacy train`."""

from collections.abc import Iterable
from typing import Any

import torch
from spacy.util import registry
from thinc.api import Optimizer, xp2torch
from torch import Tensor

_MOMENTUM, _WARMUP_STEPS = 0.95, 50
# The usual size of an entry of Adam's steps, so that one rate suits both.
_ADAM_STEP = 0.2
# A matrix that is narrower is an output layer, and one that is more oblong is an embedding table.
_MIN_SIDE, _MAX_ASPECT = 32, 16


@registry.optimizers("spacy_docrel.Muon.v1")
class Muon(Optimizer):
    """Moves a hidden matrix as far in its rare directions as in its common ones. Adam moves the
    other weights, and decays and averages all of them."""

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
            momentum = self._momenta[key].lerp_(slope, 1 - _MOMENTUM)
            rate = self.learn_rate * lr_scale * min((self.nr_update[key] + 1) / _WARMUP_STEPS, 1)
            size = rate * _ADAM_STEP * max(weights.shape) ** 0.5
            xp2torch(weights).sub_(orthogonalised(slope.lerp(momentum, _MOMENTUM)), alpha=size)
            slope.zero_()
        return super().__call__(key, weights, gradient, lr_scale=lr_scale)


def orthogonalised(matrix: Tensor) -> Tensor:
    """Bring the singular values close to 1, by five steps of Newton and Schulz. torch's own Muon
    takes them in bfloat16, which is seven times slower on a CPU that lacks it."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        factor = gram.addmm(gram, gram, beta=-4.775, alpha=2.0315)
        matrix = matrix.addmm(factor, matrix, beta=3.4445)
    return matrix


def _is_hidden_matrix(shape: tuple[int, ...]) -> bool:
    return len(shape) == 2 and min(shape) >= max(_MIN_SIDE, max(shape) / _MAX_ASPECT)
