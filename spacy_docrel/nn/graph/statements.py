import torch
from torch import Tensor, nn

from ..distance import N_BUCKETS, distance_buckets
from ..layout import Layout
from ..mention_pairs import MentionPairs
from ..pairs.pair_context import N_HEADS
from ..products import Linear
from ..segments import segment_softmax, weighted_sum
from .head_reader import HeadReader

_N_PLACES = 3


class StatementEncoder(nn.Module):
    """Encodes what the text says with two mentions: both of them, where they stand, and, if they
    share a sentence, the words that they attend to in it."""

    def __init__(self, *, word_width: int, width: int, head_reader_width: int) -> None:
        super().__init__()
        self.ends = Linear(2 * word_width, 2 * width)
        self.factors = Linear(2 * word_width, 2 * width)
        self.distances = nn.Embedding(2 * N_BUCKETS, width)
        self.places = nn.Embedding(2 * _N_PLACES, width)
        self.word_values = Linear(word_width, width)
        self.word_affinity = Linear(word_width, N_HEADS)
        self.offsets = nn.Embedding(2 * N_BUCKETS, N_HEADS)
        self.between = nn.Parameter(torch.ones(N_HEADS))
        self.output = Linear(width, width)
        self.dropout = nn.Dropout(0.0)
        for embedding in (self.distances, self.places, self.offsets):
            nn.init.normal_(embedding.weight, std=0.1)
        self.head_reader = None
        if head_reader_width:
            self.head_reader = HeadReader(
                word_width=word_width, width=head_reader_width, output_width=width
            )

    def forward(self, words: Tensor, pairs: MentionPairs, layout: Layout) -> Tensor:
        """`(n_words, word_width)` to `(n_mention_pairs, width)`."""
        first, end = layout.mention_words.unbind(1)
        mentions = torch.cat([words.index_select(0, first), words.index_select(0, end - 1)], dim=1)
        sentence = layout.mention_sentence
        shared = pairs.in_one_sentence(layout)
        distance = torch.where(
            shared,
            distance_buckets(first[pairs.tail] - first[pairs.head]),
            distance_buckets(sentence[pairs.tail] - sentence[pairs.head]) + N_BUCKETS,
        )
        # The title, the body or the conclusion.
        place = torch.where(layout.sentences_before == 0, 0, 1 + (layout.sentences_after == 0))
        place = place[sentence]
        values = pairs.add_ends(self.ends(mentions)) + self.distances(distance)
        values = (
            values + self.places(place[pairs.head]) + self.places(place[pairs.tail] + _N_PLACES)
        )
        values = values + pairs.multiply_ends(self.factors(mentions).tanh())
        rows = shared.nonzero()[:, 0]
        head, tail = pairs.head[rows], pairs.tail[rows]
        context = self._context(words, head, tail, layout)
        if self.head_reader is not None and len(rows):
            context = context + self.head_reader(words, head, tail, layout)
        values = values.index_add(0, rows, context)
        return self.output(self.dropout(values.relu()))

    def _context(self, words: Tensor, head: Tensor, tail: Tensor, layout: Layout) -> Tensor:
        pair, word = layout.words_of_sentences(layout.mention_sentence[head])
        from_head, from_tail = (word - layout.mention_words[end, 0][pair] for end in (head, tail))
        affinity = (
            self.word_affinity(words).index_select(0, word)
            + self.offsets(distance_buckets(from_head))
            + self.offsets(distance_buckets(from_tail) + N_BUCKETS)
            + self.between * (from_head * from_tail < 0)[:, None]
        )
        # Pooling comes before the projection, since there are far fewer pairs than words.
        pooled = [
            weighted_sum(words, word, weights, pair, len(head))
            for weights in segment_softmax(affinity, pair, len(head)).T.contiguous()
        ]
        values = torch.stack(pooled) @ self.word_values.weight.unflatten(0, (N_HEADS, -1)).mT
        return values.transpose(0, 1).flatten(1) + self.word_values.bias
