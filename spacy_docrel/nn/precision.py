"""Mixed precision: on a GPU, the products of linear layers are taken in bfloat16.

Their outputs are widened at once, because the sums over ragged rows need float32.
"""

from contextlib import AbstractContextManager, nullcontext

import torch
from torch import Tensor, nn


def has_bfloat16(device: torch.device) -> bool:
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


def mixed_precision(device: torch.device) -> AbstractContextManager:
    return torch.autocast(device.type, torch.bfloat16) if has_bfloat16(device) else nullcontext()


def widen_outputs(network: nn.Module, device: torch.device) -> None:
    if has_bfloat16(device):
        for layer in network.modules():
            if isinstance(layer, nn.Linear):
                layer.register_forward_hook(_widen)


def _widen(layer: nn.Module, inputs: object, output: Tensor) -> Tensor:
    return output.float()
