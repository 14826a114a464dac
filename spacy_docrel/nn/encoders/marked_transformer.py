from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..layout import Layout
from ..lstm import length_buckets
from ..segments import segment_sum, starts_of
from .deberta import run_transformer

# Of the spread of the pieces' own embeddings.
_MARK_SIZE = 0.3


class MarkedTransformer(nn.Module):
    """A Hugging Face model that sees where the mentions are: the type of a mention is added to the
    embeddings of its pieces. A word is its first and its last piece."""

    named_rows = {"types": "types"}

    def __init__(self, *, network: Any, n_entity_types: int) -> None:
        super().__init__()
        self.network = network
        # A small corpus would move only the few pieces that it has.
        embeddings = network.get_input_embeddings().requires_grad_(False)
        # Two rows for each type, the second for a mention's first word.
        self.types = nn.Embedding(2 * n_entity_types, embeddings.embedding_dim)
        self.width = network.config.hidden_size

    def forward(
        self, ids: Tensor, lengths: Tensor, piece_word: Tensor, word_pieces: Tensor, layout: Layout
    ) -> Tensor:
        """The inputs are those of `features.pieces.Pieces`. Return `(n_words, width)`."""
        return self.read(self.embed(ids, piece_word, layout), lengths, word_pieces)

    def embed(self, ids: Tensor, piece_word: Tensor, layout: Layout, is_marked: Any = 1) -> Tensor:
        pieces = self.network.get_input_embeddings()(ids)
        mention, word = layout.words_of_mentions
        tags = 2 * layout.mention_type[mention] + (word == layout.mention_words[mention, 0])
        # The special pieces get the first row, which has no mark.
        marks = segment_sum(self.types(tags), word + 1, len(layout.word_spelling) + 1)
        size = _MARK_SIZE * is_marked * pieces.std(dim=1, keepdim=True)
        return pieces + size * marks.index_select(0, piece_word + 1)

    def read(self, pieces: Tensor, lengths: Tensor, word_pieces: Tensor) -> Tensor:
        starts, states = starts_of(lengths), pieces.new_zeros(len(pieces), self.width)
        for windows, longest in length_buckets(lengths):
            steps = torch.arange(longest, device=lengths.device)
            is_real = steps < lengths[windows, None]
            rows = (starts[windows, None] + steps) * is_real
            output = run_transformer(self.network, functional.embedding(rows, pieces), is_real)
            states = states.index_copy(0, rows[is_real], output[is_real].to(states))
        # Each model has a scale of its own, and some have a few very large values.
        return functional.layer_norm(functional.embedding(word_pieces, states).sum(1), [self.width])
