import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from ..layout import Layout, TooLargeError
from ..lstm import BiLSTM
from ..segments import starts_of

_MARKER_WIDTH = 8
_WORDS_PER_CHUNK = 30_000
# Each word is read once for each pair of its sentence.
MAX_READINGS = 50_000_000


class MarkedLSTM(nn.Module):
    """Reads a sentence once for each pair in it, with markers on the pair's two mentions."""

    def __init__(self, *, word_width: int, width: int) -> None:
        super().__init__()
        self.markers = nn.Embedding(4, _MARKER_WIDTH)
        self.lstm = BiLSTM(input_width=word_width + _MARKER_WIDTH, width=width)

    def forward(self, words: Tensor, head: Tensor, tail: Tensor, layout: Layout) -> Tensor:
        """Return the last state of either direction, `(n_mention_pairs, width)`."""
        lengths = layout.sentence_lengths[layout.mention_sentence[head]]
        readings = torch.bincount(layout.mention_doc[head], weights=lengths).max()
        if readings > MAX_READINGS:
            raise TooLargeError(
                f"A document would have this model read {readings:,.0f} words, and the limit "
                f"is {MAX_READINGS:,}. Split its long sentences, or use FastContextAware."
            )
        sizes = (
            (starts_of(lengths) // _WORDS_PER_CHUNK)
            .unique_consecutive(return_counts=True)[1]
            .tolist()
        )
        (first_head, *heads), (first_tail, *tails) = head.split(sizes), tail.split(sizes)
        # Training holds the states of one chunk, and computes those of any others again.
        others = [
            checkpoint(self._read, words, *chunk, layout, use_reentrant=False)
            for chunk in zip(heads, tails, strict=True)
        ]
        return torch.cat([self._read(words, first_head, first_tail, layout), *others])

    def _read(self, words: Tensor, head: Tensor, tail: Tensor, layout: Layout) -> Tensor:
        sentence = layout.mention_sentence[head]
        pair, word = layout.words_of_sentences(sentence)
        marker = layout.is_inside(word, head[pair]) + 2 * layout.is_inside(word, tail[pair])
        lengths = layout.sentence_lengths[sentence]
        states = self.lstm(
            torch.cat([words.index_select(0, word), self.markers(marker)], dim=1), lengths
        )
        first = starts_of(lengths)
        forwards, backwards = states.chunk(2, dim=1)
        return torch.cat([forwards[first + lengths - 1], backwards[first]], dim=1)
