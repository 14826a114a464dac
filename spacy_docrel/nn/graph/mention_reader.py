from torch import Tensor, nn

from ..layout import Layout
from ..lstm import BiLSTM
from ..products import Linear

# An LSTM's states are a fraction of the size of normalised words.
STATE_GAIN = 3


class MentionReader(nn.Module):
    """Reads the sentences again with their mentions marked, after an encoder that knew of none.
    It narrows the words first, which makes it and everything after it cheaper."""

    named_rows = {"types": "types"}

    def __init__(self, *, word_width: int, n_entity_types: int, width: int) -> None:
        super().__init__()
        self.narrow = Linear(word_width, width)
        self.types = nn.Embedding(n_entity_types, width)
        nn.init.normal_(self.types.weight, std=0.5)
        self.lstm = BiLSTM(input_width=width, width=width)

    def forward(self, words: Tensor, layout: Layout) -> Tensor:
        """`(n_words, word_width)` to `(n_words, width)`."""
        mention, word = layout.words_of_mentions
        words = self.narrow(words).index_add_(0, word, self.types(layout.mention_type[mention]))
        return words.add(self.lstm(words, layout.sentence_lengths), alpha=STATE_GAIN)
