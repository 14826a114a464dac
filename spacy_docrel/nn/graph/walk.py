"""Iterative edge inference: each step merges two-edge paths into the edge between their ends.

Only the candidate pairs are read at the end. Working backwards from them gives the paths
that each step needs, about a sixth of all there are.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

# Rows gathered at once: on a CPU, few enough to stay in the cache.
_CHUNK, _GPU_CHUNK = 4096, 2**20

Cells = tuple[Tensor, Tensor, Tensor]  # document, source slot, target slot


class Step(NamedTuple):
    """A step's input is a table of edges, and so is its output."""

    kept: Tensor  # (n_outputs,) each output's own row in the input
    output: Tensor  # (n_paths,) sorted
    first: Tensor  # (n_paths,) input row from the source to the middle node
    second: Tensor  # (n_paths,) input row from the middle node to the target
    middle: Tensor  # (n_paths,) slot of the middle node


def plan_walk(adjacent: Tensor, wanted: Cells, n_steps: int) -> tuple[Cells, list[Step]]:
    """Return the edges that the walk starts from, and the steps that lead to the wanted ones."""
    graphs = [adjacent]
    for _ in range(n_steps - 1):
        links = graphs[-1].float()
        graphs.append(graphs[-1] | (links @ links > 0))
        graphs[-1].diagonal(dim1=1, dim2=2).fill_(False)

    n_slots = adjacent.shape[1]
    steps = []
    for graph in reversed(graphs):
        doc, source, target = wanted
        # The graph is symmetric and has no loops, so a path's three nodes differ.
        output, middle = (graph[doc, source] & graph[doc, target]).nonzero().unbind(1)
        row, column = (doc * n_slots + source) * n_slots, doc * n_slots * n_slots + target
        kept = row + target
        first = row.index_select(0, output) + middle
        second = column.index_select(0, output) + middle * n_slots
        needed = torch.zeros_like(graph).flatten()
        for cells in (kept, first, second):
            needed.index_fill_(0, cells, True)
        rows = needed.cumsum(0) - 1
        kept, first, second = (rows.index_select(0, cells) for cells in (kept, first, second))
        steps.append(Step(kept, output, first, second, middle))
        doc, source, target = needed.view_as(graph).nonzero().unbind(1)
        wanted = doc, source, target
    return wanted, steps[::-1]


class Walk(nn.Module):
    """`norm` is applied to the edges that form paths, and keeps the sigmoids from saturating."""

    def __init__(self, *, width: int, beta: float, norm: nn.Module) -> None:
        super().__init__()
        self.bilinear = nn.Linear(width, width, bias=False)
        nn.init.normal_(self.bilinear.weight, std=width**-0.5)
        self.beta = beta
        self.norm = norm

    def forward(self, edges: Tensor, step: Step) -> Tensor:
        """`(n_inputs, width)` to `(n_outputs, width)`."""
        factors = self.norm(edges)
        total = _SumOfPaths.apply(factors, self.bilinear(factors), step)
        has_path = torch.bincount(step.output, minlength=len(step.kept))[:, None] > 0
        share = (1 - self.beta) * has_path.to(total)
        return edges.index_select(0, step.kept).mul_(1 - share).addcmul_(total, share)

    def paths(self, edges: Tensor, step: Step) -> Tensor:
        """Return the `(n_paths, width)` terms that the step adds up."""
        factors = self.norm(edges)
        return _join(factors[step.first], self.bilinear(factors[step.second]))


def _join(first: Tensor, second: Tensor) -> Tensor:
    return (first * second).sigmoid_()


class _SumOfPaths(torch.autograd.Function):
    """Sums paths chunk by chunk and computes them again for the gradient, so that
    nothing of the size `(n_paths, width)` is ever held."""

    @staticmethod
    def forward(ctx: Any, firsts: Tensor, seconds: Tensor, step: Step) -> Tensor:
        ctx.save_for_backward(firsts, seconds)
        ctx.step = step
        total = firsts.new_zeros(len(step.kept), firsts.shape[1])
        for output, first, second in _chunks(step):
            paths = firsts.index_select(0, first).mul_(seconds.index_select(0, second)).sigmoid_()
            total.index_add_(0, output, paths)
        return total

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        firsts, seconds = ctx.saved_tensors
        d_firsts, d_seconds = torch.zeros_like(firsts), torch.zeros_like(seconds)
        for output, first, second in _chunks(ctx.step):
            left, right = firsts.index_select(0, first), seconds.index_select(0, second)
            d_paths = gradients[0].index_select(0, output)
            d_product = torch.ops.aten.sigmoid_backward(d_paths, _join(left, right))
            d_firsts.index_add_(0, first, right.mul_(d_product))
            d_seconds.index_add_(0, second, left.mul_(d_product))
        return d_firsts, d_seconds, None


def _chunks(step: Step) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    size = _CHUNK if step.output.is_cpu else _GPU_CHUNK
    return zip(
        step.output.split(size), step.first.split(size), step.second.split(size), strict=True
    )
