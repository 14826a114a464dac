"""Large matrix products, for predicting on a CPU.

torch gives them to MKL, which on AMD processors with AVX-512 runs at half the speed of oneDNN.
With AVX2 alone the two are level, and on Intel's processors MKL is ahead.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

_USES_ONEDNN = (
    torch.backends.mkldnn.is_available()
    and torch.backends.cpu.get_cpu_capability() == "AVX512"
    and "Intel" not in torch.cpu.get_capabilities().get("cpu_name", "")
)
# oneDNN compiles a kernel for each new shape, and keeps a megabyte or more for it. So it gets
# blocks of one size, and only those that repay the call.
_BLOCK_ROWS, _MIN_WEIGHTS = 384, 16_000


def linear(rows: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """As `torch.nn.functional.linear`."""
    is_plain = rows.is_cpu and rows.dtype == torch.float32 and not torch.is_grad_enabled()
    is_large = rows.shape[:-1].numel() >= _BLOCK_ROWS and weight.numel() >= _MIN_WEIGHTS
    if not (_USES_ONEDNN and is_plain and is_large):
        return functional.linear(rows, weight, bias)
    shape, rows = rows.shape[:-1], rows.flatten(0, -2)
    output = rows.new_empty(len(rows), len(weight))
    for block, target in zip(rows.split(_BLOCK_ROWS), output.split(_BLOCK_ROWS), strict=True):
        if len(block) == _BLOCK_ROWS:
            target.copy_(torch.ops.mkldnn._linear_pointwise(block, weight, bias, "none", [], ""))
        else:
            target.copy_(functional.linear(block, weight, bias))
    return output.unflatten(0, shape)


class Linear(nn.Linear):
    def forward(self, rows: Tensor) -> Tensor:
        return linear(rows, self.weight, self.bias)
