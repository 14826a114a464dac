import torch
from torch import Tensor, nn

from ..layout import Layout
from ..pairs.pair_context import N_HEADS, attend
from ..products import Linear


class RivalLayer(nn.Module):
    """Compares each pair with those that share its head, its tail or its document."""

    def __init__(self, *, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.attention = Linear(width, 3 * N_HEADS)
        self.hidden = Linear(4 * width, width)
        self.output = Linear(width, width)
        self.dropout = nn.Dropout(0.0)

    def forward(self, pairs: Tensor, layout: Layout) -> Tensor:
        """`(n_pairs, width)` to the same."""
        values = self.norm(pairs)
        head, tail = layout.pairs.unbind(1)
        n_entities = len(layout.entity_doc)
        groups = ((head, n_entities), (tail, n_entities), (layout.entity_doc[head], layout.n_docs))
        rivals = [
            attend(values, affinity, owner, n_owners).index_select(0, owner)
            for affinity, (owner, n_owners) in zip(
                self.attention(values).chunk(3, dim=1), groups, strict=True
            )
        ]
        hidden = self.hidden(torch.cat([values, *rivals], dim=1)).relu()
        return pairs + self.output(self.dropout(hidden))
