from torch import Tensor, nn

from ..layout import Layout
from ..lstm import BiLSTM
from .context_encoder import Lexicon
from .noise import Noise

# An LSTM's states are a fraction of the size of normalised words.
STATE_GAIN = 2


def depth_of(state: dict[str, Tensor]) -> int:
    """Return how many BiLSTMs these weights of a `SharedEncoder` have."""
    return 1 + any(key.startswith("second.") for key in state)


class SharedEncoder(nn.Module):
    """A lexicon and one or two residual BiLSTMs. They are told nothing of the mentions, so that one
    pass over a sentence serves to find its mentions and to relate them."""

    def __init__(
        self, *, n_vectors: int, vector_width: int, width: int, depth: int, noise: Noise
    ) -> None:
        super().__init__()
        self.lexicon = Lexicon(n_vectors=n_vectors, vector_width=vector_width, width=width)
        self.lexicon.requires_grad_(False)
        self.first = BiLSTM(input_width=width, width=width)
        self.second = BiLSTM(input_width=width, width=width) if depth > 1 else None
        self.norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(0.0)
        self.width, self.noise = width, noise

    def forward(
        self, features: Tensor, word_rows: Tensor, perturbation: Tensor, layout: Layout
    ) -> Tensor:
        """As `ContextEncoder.forward`."""
        table = self.lexicon(features[:, 0], features[:, 1:])
        if self.training:
            words = self.noise(table.index_select(0, word_rows), layout) + perturbation
            return self.read(words, layout.sentence_lengths)
        return self.read(table, layout.sentence_lengths, word_rows)

    def read(self, table: Tensor, lengths: Tensor, word_rows: Tensor | None = None) -> Tensor:
        """Read embedded words in context. Given `word_rows`, they are `table[word_rows]`."""
        states = self.first(table, lengths, word_rows)
        if self.second is not None:
            states = states + self.second(self.dropout(states), lengths)
        words = table.clone() if word_rows is None else table.index_select(0, word_rows)
        return self.norm(words.add_(states, alpha=STATE_GAIN))
