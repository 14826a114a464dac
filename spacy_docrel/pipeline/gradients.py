"""A torch loss in the form that `TrainablePipe.get_loss` returns."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from ..errors import DocRelError


def loss_and_gradient(
    objective: Callable[[Tensor, Tensor], Tensor],
    logits: np.ndarray,
    targets: np.ndarray | Tensor,
    n_docs: int,
) -> tuple[float, np.ndarray]:
    """Return the loss per document, and its gradient with respect to the logits."""
    scores = torch.tensor(logits, requires_grad=True)
    loss = objective(scores, torch.as_tensor(targets)) / n_docs
    if not loss.isfinite():
        raise DocRelError("The loss is not a number. Lower the learning rate.")
    (gradient,) = torch.autograd.grad(loss, scores)
    return loss.item(), gradient.numpy()
