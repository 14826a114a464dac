from typing import Literal

import torch
from torch import Tensor, nn

from .graph import EDGE_TYPES, Edges
from .segments import segment_sum

Aggregation = Literal["sum", "mean"]


class RGCNLayer(nn.Module):
    """Updates each node from its neighbours, with one matrix for each edge type."""

    def __init__(self, *, width: int, aggregation: Aggregation, residual: bool) -> None:
        super().__init__()
        self.neighbours = nn.Linear(width, len(EDGE_TYPES) * width, bias=False)
        self.itself = nn.Linear(width, width)
        self.aggregation = aggregation
        self.residual = residual

    def forward(self, nodes: Tensor, edges: Edges) -> Tensor:
        """`(n_nodes, width)` to the same."""
        by_type = self.neighbours(nodes).view(-1, nodes.shape[1])
        messages = by_type.index_select(0, edges.source * len(EDGE_TYPES) + edges.type)
        if self.aggregation == "mean":
            inbox = edges.target * len(EDGE_TYPES) + edges.type
            messages = messages / torch.bincount(inbox)[inbox, None]
        total = self.itself(nodes) + segment_sum(messages, edges.target, len(nodes))
        return nodes + total.tanh() if self.residual else total.sigmoid()
