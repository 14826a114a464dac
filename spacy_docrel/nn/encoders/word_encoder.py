import torch
from torch import Tensor, nn
from torch.nn import functional

from ..layout import Layout
from ..lstm import BiLSTM

N_HASHES = 2**14


class WordEncoder(nn.Module):
    """Embeds words and runs a BiLSTM over each sentence.

    A word is its frozen vector, learned embeddings of its spelling, and the types of the
    mentions that it is part of. With a depth of zero the embeddings are the output.
    """

    vectors: Tensor
    named_rows = {"types": "types"}

    def __init__(
        self,
        *,
        n_vectors: int,
        vector_width: int,
        n_entity_types: int,
        spelling_width: int,
        type_width: int,
        width: int,
        depth: int,
        embedding_dropout: float,
        word_dropout: float,
    ) -> None:
        super().__init__()
        # The last row stays zero, for words that have no vector.
        self.register_buffer("vectors", torch.zeros(n_vectors + 1, vector_width, dtype=torch.int8))
        self.spellings = self.types = self.lstm = None
        if spelling_width:
            # Starting from zero, spellings that training never saw add nothing.
            zeros = torch.zeros(N_HASHES, spelling_width)
            self.spellings = nn.Embedding.from_pretrained(zeros, freeze=False)
        if type_width:
            self.types = nn.Embedding(2 * n_entity_types, type_width)
        self.width = vector_width + spelling_width + type_width
        if depth:
            self.lstm = BiLSTM(input_width=self.width, width=width, depth=depth)
            self.width = width
        self.embedding_dropout = embedding_dropout
        self.word_dropout = word_dropout

    def forward(self, features: Tensor, word_rows: Tensor, layout: Layout) -> Tensor:
        """`features` has a vector's row and the hashes for each distinct word, and `word_rows`
        says which of them each word is. Return `(n_words, width)`."""
        vectors = self.vectors[features[:, 0]].float()
        table = functional.normalize(vectors) * vectors.shape[1] ** 0.5 / 2
        if self.spellings is not None:
            table = torch.cat([table, 4 * self.spellings(features[:, 1:]).sum(1)], dim=1)
        if self.training:
            table = functional.dropout(table.index_select(0, word_rows), self.embedding_dropout)
            word_rows = torch.arange(len(table), device=table.device)
            if self.word_dropout:
                table = table * (torch.rand_like(table[:, :1]) >= self.word_dropout)
        if self.types is not None:
            source, tags, word_rows = layout.tag_words(word_rows, self.types)
            table = torch.cat([table.index_select(0, source), tags], dim=1)
        if self.lstm is None:
            return table.index_select(0, word_rows)
        return self.lstm(table, layout.sentence_lengths, word_rows)
