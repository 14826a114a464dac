import torch
from torch import Tensor, nn
from torch.nn import functional

from ..layout import Layout, Scores
from ..mention_pairs import MentionPairs
from .marked_lstm import MarkedLSTM


class ContextAware(nn.Module):
    """Encodes each pair on its own, then attends over the other pairs of its sentence."""

    named_rows = {"classifier": "labels"}

    def __init__(self, *, word_width: int, n_entity_types: int, n_labels: int, width: int) -> None:
        super().__init__()
        self.encoder = MarkedLSTM(word_width=word_width, width=width)
        self.query = nn.Linear(width, width, bias=False)
        self.dropout = nn.Dropout(0.0)
        self.classifier = nn.Linear(2 * width, n_labels)

    def forward(self, words: Tensor, layout: Layout) -> Scores:
        pairs = MentionPairs.within_sentences(layout)
        if not len(pairs.head):
            return pairs.pool(
                words.new_zeros(0, self.classifier.out_features),
                layout,
                find_evidence=not self.training,
            )
        values = self.encoder(words, pairs.head, pairs.tail, layout)
        sizes = (
            layout.mention_sentence[pairs.head].unique_consecutive(return_counts=True)[1].tolist()
        )
        sentences = zip(self.query(values).split(sizes), values.split(sizes), strict=True)
        contexts = torch.cat([_attend_to_others(*sentence) for sentence in sentences])
        logits = self.classifier(self.dropout(torch.cat([values, contexts], dim=1)))
        return pairs.pool(logits, layout, find_evidence=not self.training)


def _attend_to_others(queries: Tensor, values: Tensor) -> Tensor:
    if len(values) == 1:
        return torch.zeros_like(values)
    others = ~torch.eye(len(values), dtype=torch.bool, device=values.device)
    return functional.scaled_dot_product_attention(queries, values, values, others, scale=1.0)
