"""The step of the optimizer Muon (Jordan et al. 2024), which moves a hidden matrix as far in its
rare directions as in its common ones.

torch's own Muon multiplies in bfloat16, which is seven times slower on a CPU that lacks it.
"""

from torch import Tensor

# A matrix that is narrower is an output layer.
MIN_SIDE = 32
_MOMENTUM = 0.95
# The usual size of an entry of Adam's steps, so that one rate suits both.
_ADAM_STEP = 0.2


def muon_step(weights: Tensor, gradient: Tensor, momentum: Tensor, learn_rate: float) -> None:
    """Change the weights and their momentum."""
    momentum.lerp_(gradient, 1 - _MOMENTUM)
    size = learn_rate * _ADAM_STEP * max(weights.shape) ** 0.5
    weights.sub_(orthogonalised(gradient.lerp(momentum, _MOMENTUM)), alpha=size)


def orthogonalised(matrix: Tensor) -> Tensor:
    """Bring the singular values close to 1, by five steps of Newton and Schulz."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        factor = gram.addmm(gram, gram, beta=-4.775, alpha=2.0315)
        matrix = matrix.addmm(factor, matrix, beta=3.4445)
    return matrix
