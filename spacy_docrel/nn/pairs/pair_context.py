import torch
from torch import Tensor, nn

from ..lstm import BiLSTM
from ..mention_pairs import MentionPairs
from ..segments import segment_softmax, segment_sum

N_HEADS = 4


class PairContext(nn.Module):
    """Lets each pair see the pairs that share a mention with it.

    Each mention attends over the pairs that it heads and over those that it ends, and a BiLSTM
    carries that along the document. This is linear in the pairs; all against all is quadratic.
    """

    def __init__(self, *, mention_width: int, width: int) -> None:
        super().__init__()
        self.attention = nn.Linear(width, 2 * N_HEADS)
        self.gather = nn.Linear(mention_width + 2 * width, mention_width)
        self.lstm = BiLSTM(input_width=mention_width, width=mention_width)
        self.mention_norm = nn.LayerNorm(mention_width)
        self.to_pairs = nn.Linear(mention_width + 2 * width, 2 * width)
        self.hidden = nn.Linear(width, width)
        self.output = nn.Linear(width, width)
        self.norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(0.0)

    def forward(
        self, values: Tensor, mentions: Tensor, pairs: MentionPairs, mentions_per_doc: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Update pairs `(n_mention_pairs, width)` and mentions `(n_mentions, mention_width)`."""
        pooled = [
            attend(values, affinity, side, len(mentions))
            for affinity, side in zip(
                self.attention(values).chunk(2, dim=1), (pairs.head, pairs.tail), strict=True
            )
        ]
        news = self.gather(torch.cat([mentions, *pooled], dim=1)).relu()
        news = news + self.lstm(news, mentions_per_doc)
        mentions = self.mention_norm(mentions + self.dropout(news))
        ends = pairs.add_ends(self.to_pairs(torch.cat([mentions, *pooled], dim=1)))
        hidden = self.hidden(values).add_(ends).relu_()
        return self.norm(self.output(hidden).add_(values)), mentions


def attend(values: Tensor, affinity: Tensor, owner: Tensor, n_owners: int) -> Tensor:
    """Pool each owner's rows, with each attention head weighing its own part of the width."""
    weights = segment_softmax(affinity, owner, n_owners)[:, :, None]
    return segment_sum((weights * values.unflatten(1, (N_HEADS, -1))).flatten(1), owner, n_owners)
