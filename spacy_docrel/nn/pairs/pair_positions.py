import torch
from torch import Tensor, nn

from ..distance import N_BUCKETS, distance_buckets
from ..layout import Layout
from ..mention_pairs import MentionPairs

_N_MEASURES = 6


class PairPositions(nn.Module):
    """Embeds how two mentions stand to each other in the text."""

    named_rows = {"type_pairs": "type pairs"}

    def __init__(self, *, n_entity_types: int, width: int) -> None:
        super().__init__()
        self.measures = nn.Parameter(0.2 * torch.randn(_N_MEASURES * N_BUCKETS, width))
        self.type_pairs = nn.Parameter(0.2 * torch.randn(2 * n_entity_types**2, width))
        self.n_entity_types = n_entity_types

    def forward(self, pairs: MentionPairs, layout: Layout) -> Tensor:
        """Return `(n_mention_pairs, width)`."""
        head, tail, types = pairs.head, pairs.tail, layout.mention_type
        forwards = tail > head
        measures = self._measure(pairs, layout)
        buckets = distance_buckets(torch.where(forwards[:, None], measures, -measures))
        # For so small a table, a product with one-hot rows is faster than look-ups.
        one_hot = self.measures.new_zeros(len(head), _N_MEASURES, N_BUCKETS)
        one_hot.scatter_(2, buckets[:, :, None], 1.0)
        type_pair = 2 * (types[head] * self.n_entity_types + types[tail]) + forwards
        return one_hot.flatten(1) @ self.measures + self.type_pairs.index_select(0, type_pair)

    def _measure(self, pairs: MentionPairs, layout: Layout) -> Tensor:
        earlier, later = pairs.head.minimum(pairs.tail), pairs.head.maximum(pairs.tail)
        start, end = layout.mention_words.unbind(1)
        sentence, types = layout.mention_sentence, layout.mention_type
        # A relation usually goes to the nearest mention of the right type.
        seen = nn.functional.one_hot(types, self.n_entity_types).cumsum(0)
        rivals = [
            seen[later - 1, types[side]] - seen[earlier, types[side]] + 1
            for side in (pairs.head, pairs.tail)
        ]
        first_word, last_word = layout.word_spelling[start], layout.word_spelling[end - 1]
        likeness = (first_word[earlier] == first_word[later]) + 2 * (
            last_word[earlier] == last_word[later]
        )
        words_apart = (start[later] - end[earlier] + 1).clamp(min=0)
        sentences_apart = sentence[later] - sentence[earlier]
        return torch.stack(
            [words_apart, later - earlier, sentences_apart, *rivals, likeness], dim=1
        )
