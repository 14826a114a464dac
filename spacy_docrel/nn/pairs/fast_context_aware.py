import torch
from torch import Tensor, nn

from ..layout import Layout, Scores
from ..mention_pairs import MentionPairs
from .pair_context import PairContext
from .pair_positions import PairPositions


class FastContextAware(nn.Module):
    """Builds pairs from words that were encoded once, then lets the pairs inform each other."""

    named_rows = {"types": "types", "classifier": "labels"}

    def __init__(
        self,
        *,
        word_width: int,
        n_entity_types: int,
        n_labels: int,
        width: int,
        mention_width: int,
        depth: int,
    ) -> None:
        super().__init__()
        self.mentions = nn.Linear(3 * word_width, mention_width)
        self.types = nn.Embedding(n_entity_types, mention_width)
        nn.init.normal_(self.types.weight, std=0.1)
        self.mention_norm = nn.LayerNorm(mention_width)
        self.ends = nn.Linear(mention_width, 2 * width)
        self.factors = nn.Linear(mention_width, 2 * width)
        self.positions = PairPositions(n_entity_types=n_entity_types, width=width)
        self.norm = nn.LayerNorm(width)
        self.layers = nn.ModuleList(
            PairContext(mention_width=mention_width, width=width) for _ in range(depth)
        )
        self.dropout = nn.Dropout(0.0)
        self.classifier = nn.Linear(width, n_labels)
        # Nearly all pairs are unrelated; starting there saves the first updates.
        nn.init.constant_(self.classifier.bias, -4.0)

    def forward(self, words: Tensor, layout: Layout) -> Scores:
        start, end = layout.mention_words.unbind(1)
        parts = [
            words.index_select(0, start),
            words.index_select(0, end - 1),
            layout.mention_means(words),
        ]
        mentions = self.mentions(self.dropout(torch.cat(parts, dim=1))) + self.types(
            layout.mention_type
        )
        mentions = self.mention_norm(mentions)

        pairs = MentionPairs.of(layout)
        product = pairs.multiply_ends(self.factors(mentions))
        values = pairs.add_ends(self.ends(mentions)).add_(product)
        values = self.norm(values.add_(self.positions(pairs, layout)).relu_())
        mentions_per_doc = torch.bincount(layout.mention_doc)
        for layer in self.layers:
            values, mentions = layer(values, mentions, pairs, mentions_per_doc)
        return pairs.pool(self.classifier(values), layout, find_evidence=not self.training)
