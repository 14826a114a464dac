"""Running an encoder that has a pretrained lexicon."""

from collections.abc import Callable

import torch
from thinc.api import Model
from thinc.types import Floats2d
from torch import Tensor

from ..features.batching import Batch
from .shim import backpropagate, run_module
from .word_inputs import spelling_hashes, word_inputs


def encode(
    model: Model, batch: Batch, is_train: bool, adversarial: float = 0.0
) -> tuple[Tensor, Callable]:
    """Adversarial training (Miyato et al. 2017): the backward pass finds the small change to the
    words that would raise the loss most, and the component trains on the batch again with it."""
    features, word_rows = word_inputs(batch, model.attrs["rows"], spelling_hashes)
    perturbation = batch.perturbations.get(batch.part)
    if perturbation is None:
        wants_gradient = is_train and bool(adversarial)
        shape = (len(word_rows), model.get_dim("nO")) if wants_gradient else ()
        perturbation = torch.zeros(shape, device=word_rows.device, requires_grad=wants_gradient)
    output = run_module(model, features, word_rows, perturbation, batch.layout, is_train=is_train)

    def backprop(d_output: Floats2d) -> None:
        backpropagate(output, d_output)
        if perturbation.grad is not None:
            size = perturbation.grad.square().mean().sqrt().clamp(min=1e-12)
            batch.perturbations[batch.part] = adversarial * perturbation.grad / size

    return output, backprop
