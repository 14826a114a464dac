from torch import Tensor, nn

from ..layout import Layout
from ..lstm import BiLSTM

_WIDTH = 160
# An LSTM's states are a fraction of the size of normalised words.
_STATE_GAIN = 3


class MentionReader(nn.Module):
    """Reads the sentences again with their mentions marked, after an encoder that knew of none."""

    named_rows = {"types": "types"}

    def __init__(self, *, word_width: int, n_entity_types: int) -> None:
        super().__init__()
        self.types = nn.Embedding(n_entity_types, word_width)
        nn.init.normal_(self.types.weight, std=0.5)
        self.lstm = BiLSTM(input_width=word_width, width=_WIDTH)
        self.output = nn.Linear(_WIDTH, word_width, bias=False)
        # At first the words pass unchanged.
        nn.init.zeros_(self.output.weight)
        self.dropout = nn.Dropout(0.0)

    def forward(self, words: Tensor, layout: Layout) -> Tensor:
        mention, word = layout.words_of_mentions
        words = words.index_add(0, word, self.types(layout.mention_type[mention]))
        states = self.lstm(self.dropout(words), layout.sentence_lengths)
        return words.add(self.output(states), alpha=_STATE_GAIN)
