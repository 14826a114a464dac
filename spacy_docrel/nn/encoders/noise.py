from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from ..layout import Layout


class Noise(NamedTuple):
    """What training hides of the embedded words: dimensions, whole words, and whole entities."""

    embedding_dropout: float = 0.0
    word_dropout: float = 0.0
    mention_dropout: float = 0.0

    def __call__(self, words: Tensor, layout: Layout) -> Tensor:
        mention, word = layout.words_of_mentions
        kept = torch.rand_like(words[:, 0]) >= self.word_dropout
        # All mentions of an entity are hidden together, so that only their context is left.
        hidden = torch.rand(len(layout.entity_doc), device=words.device) < self.mention_dropout
        kept[word] &= ~hidden[layout.mention_entity[mention]]
        return functional.dropout(words, self.embedding_dropout) * kept[:, None]
