import torch
from torch import Tensor, nn
from torch.nn import functional

from ..layout import Layout
from ..lstm import BiLSTM
from ..products import Linear
from .noise import Noise

N_SPELLINGS = 2**15
# An LSTM's states are a fraction of the size of normalised words.
STATE_GAIN = 4
_SPELLING_WIDTH = 32
_HIDDEN_WIDTH = 256


class Lexicon(nn.Module):
    """Embeds a word on its own, from its vector and from parts of its spelling."""

    vectors: Tensor
    mean: Tensor
    spread: Tensor

    def __init__(self, *, n_vectors: int, vector_width: int, width: int) -> None:
        super().__init__()
        # The last row stays zero, for words that have no vector.
        self.register_buffer("vectors", torch.zeros(n_vectors + 1, vector_width, dtype=torch.int8))
        self.spellings = nn.Embedding(N_SPELLINGS, _SPELLING_WIDTH)
        nn.init.normal_(self.spellings.weight, std=0.05)
        self.shortcut = Linear(vector_width + _SPELLING_WIDTH, width)
        self.hidden = Linear(vector_width + _SPELLING_WIDTH, _HIDDEN_WIDTH)
        self.output = Linear(_HIDDEN_WIDTH, width)
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))

    def forward(self, rows: Tensor, hashes: Tensor) -> Tensor:
        """Rows `(n_words,)` of the vectors and hashes `(n_words, n)` to `(n_words, width)`."""
        vectors = functional.normalize(self.vectors[rows].float()) * self.vectors.shape[1] ** 0.5
        words = torch.cat([vectors, self.spellings(hashes).sum(1)], dim=1)
        words = self.shortcut(words).add_(self.output(self.hidden(words).relu()))
        return (functional.layer_norm(words, words.shape[1:]) - self.mean).div_(self.spread)


class ContextEncoder(nn.Module):
    """A lexicon and a residual BiLSTM that were pretrained by guessing words.

    The lexicon stays frozen: a small corpus would move only the few words that it has.
    """

    named_rows = {"types": "types"}

    def __init__(
        self,
        *,
        n_vectors: int,
        vector_width: int,
        n_entity_types: int,
        width: int,
        noise: Noise,
    ) -> None:
        super().__init__()
        self.lexicon = Lexicon(n_vectors=n_vectors, vector_width=vector_width, width=width)
        self.lexicon.requires_grad_(False)
        self.lstm = BiLSTM(input_width=width, width=width)
        self.norm = nn.LayerNorm(width)
        self.types = nn.Embedding(2 * n_entity_types, width)
        nn.init.normal_(self.types.weight, std=0.3)
        self.width = width
        self.noise = noise

    def forward(
        self, features: Tensor, word_rows: Tensor, perturbation: Tensor, layout: Layout
    ) -> Tensor:
        """`features` has a vector's row and the hashes for each distinct word, and `word_rows`
        says which of them each word is. In training, `perturbation` is added to the embedded words.
        Return `(n_words, width)`."""
        table = self.lexicon(features[:, 0], features[:, 1:])
        if self.training:
            table = self.noise(table.index_select(0, word_rows), layout) + perturbation
            word_rows = torch.arange(len(table), device=table.device)
        return self.read(table, word_rows, layout)

    def read(self, table: Tensor, word_rows: Tensor, layout: Layout) -> Tensor:
        """Read the embedded words `table[word_rows]` in context, with their mentions marked."""
        source, tags, word_rows = layout.tag_words(word_rows, self.types)
        table = table.index_select(0, source).add_(tags)
        states = self.lstm(table, layout.sentence_lengths, word_rows)
        return self.norm(table.index_select(0, word_rows).add_(states, alpha=STATE_GAIN))
