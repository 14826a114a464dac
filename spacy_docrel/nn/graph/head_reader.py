import torch
from torch import Tensor, nn
from torch.nn import functional

from ..distance import N_BUCKETS, distance_buckets
from ..layout import Layout
from ..lstm import BiLSTM
from ..products import Linear
from ..segments import starts_of

# An LSTM's states are a fraction of the size of normalised words.
STATE_GAIN = 4


class HeadReader(nn.Module):
    """Reads a sentence once for each head in it, with each word's distance to that head. What
    arrives at a tail is then about those two, and not about any other mention between them."""

    def __init__(self, *, word_width: int, width: int, output_width: int) -> None:
        super().__init__()
        self.narrow = Linear(word_width, width)
        # The last row is for the head's own words.
        self.distances = nn.Embedding(N_BUCKETS + 1, width)
        nn.init.normal_(self.distances.weight, std=0.5)
        self.lstm = BiLSTM(input_width=width, width=width)
        self.output = Linear(3 * width, output_width)
        # Small, so that it can join a network that is already trained.
        nn.init.normal_(self.output.weight, std=0.02)

    def forward(self, words: Tensor, head: Tensor, tail: Tensor, layout: Layout) -> Tensor:
        """For pairs of mentions that share a sentence, return `(n_mention_pairs, output_width)`."""
        first, end = layout.mention_words.unbind(1)
        heads, pair_pass = head.unique(return_inverse=True)
        sentence = layout.mention_sentence[heads]
        word_pass, word = layout.words_of_sentences(sentence)
        distance = distance_buckets(word - first[heads][word_pass])
        distance = distance.masked_fill(layout.is_inside(word, heads[word_pass]), N_BUCKETS)
        lengths = layout.sentence_lengths[sentence]
        marked = self.narrow(words).index_select(0, word) + self.distances(distance)
        states = self.lstm(marked, lengths)
        shift = (starts_of(lengths) - layout.sentence_starts[sentence])[pair_pass]
        places = torch.stack([first[tail], end[tail] - 1, first[head]], dim=1) + shift[:, None]
        return self.output(STATE_GAIN * functional.embedding(places, states).flatten(1))
