"""The optimizers of the scripts that train in plain torch."""

from typing import Any
from unittest import mock

import torch
from torch import nn

_HAS_BFLOAT16 = torch.cuda.is_available() or torch.cpu._is_avx512_bf16_supported()
_SMALLEST_SIDE = 32


class _Float32Muon(torch.optim.Muon):
    """torch's takes its matrix products in bfloat16, at a seventh of the speed on a CPU that
    lacks it, and has no setting for that."""

    def step(self, closure: Any = None) -> Any:
        with mock.patch.object(torch, "bfloat16", torch.float32):
            return super().step(closure)


def muon_and_adam(
    model: nn.Module, learn_rate: float, weight_decay: float
) -> list[torch.optim.Optimizer]:
    """Muon (Jordan et al. 2024) for the hidden matrices, and AdamW for all else."""
    layers = (own for own in model.modules() if isinstance(own, nn.Linear | nn.LSTM))
    weights = (own for layer in layers for own in layer.parameters() if own.dim() == 2)
    matrices = {id(own): own for own in weights if min(own.shape) >= _SMALLEST_SIDE}
    rest = [own for own in model.parameters() if id(own) not in matrices]
    return [
        (torch.optim.Muon if _HAS_BFLOAT16 else _Float32Muon)(
            matrices.values(), learn_rate, weight_decay, adjust_lr_fn="match_rms_adamw"
        ),
        torch.optim.AdamW(
            rest, learn_rate, betas=(0.9, 0.98), weight_decay=weight_decay, fused=True
        ),
    ]
