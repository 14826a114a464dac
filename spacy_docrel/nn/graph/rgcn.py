from typing import Literal

import torch
from torch import Tensor, nn

from ..segments import weighted_sum
from .structure import EDGE_TYPES, Edges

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
        """`(n_nodes, width)` to the same. The edges are sorted by their source."""
        by_type = self.neighbours(nodes).view(-1, nodes.shape[1])
        # Each edge stands in both directions, so the sorted end may as well be the one to receive.
        receiver, sender = edges.source, edges.target
        inbox = receiver * len(EDGE_TYPES) + edges.type
        shares = nodes.new_ones(len(inbox))
        if self.aggregation == "mean":
            shares /= torch.bincount(inbox)[inbox]
        messages = sender * len(EDGE_TYPES) + edges.type
        total = self.itself(nodes) + weighted_sum(by_type, messages, shares, receiver, len(nodes))
        return nodes + total.tanh() if self.residual else total.sigmoid()
