"""The optimizers of the scripts that train in plain torch."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from spacy_docrel.nn.muon import MIN_SIDE, muon_step


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], learn_rate: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": learn_rate, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for weights in (own for own in group["params"] if own.grad is not None):
            if not (state := self.state[weights]):
                state["momentum"] = torch.zeros_like(weights)
            weights.mul_(1 - group["lr"] * group["weight_decay"])
            muon_step(weights, weights.grad, state["momentum"], group["lr"])


def muon_and_adam(
    model: nn.Module, learn_rate: float, weight_decay: float
) -> list[torch.optim.Optimizer]:
    """Muon for the hidden matrices, and AdamW for all else."""
    layers = (own for own in model.modules() if isinstance(own, nn.Linear | nn.LSTM))
    weights = (own for layer in layers for own in layer.parameters() if own.dim() == 2)
    matrices = {id(own): own for own in weights if min(own.shape) >= MIN_SIDE}
    rest = [own for own in model.parameters() if id(own) not in matrices]
    return [
        Muon(matrices.values(), learn_rate, weight_decay),
        torch.optim.AdamW(
            rest, learn_rate, betas=(0.9, 0.98), weight_decay=weight_decay, fused=True
        ),
    ]
