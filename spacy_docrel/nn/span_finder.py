from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .layout import Layout
from .products import Linear
from .segments import expand_ranges, segment_mean, weighted_sum

MAX_WORDS = 30
# A word this unlikely to be in any mention is in no candidate span.
_LOWEST_LOGIT = -3.5


class SpanScores(NamedTuple):
    spans: Tensor  # (n_spans, 2) first word and one past the last
    logits: Tensor  # (n_words + n_spans, n_labels) a word is in a mention; a span is one


class SpanFinder(nn.Module):
    """Finds the words that may be in a mention, and then scores each span of such words.

    Each label is a decision of its own, so a corpus that marks only some can teach those.
    """

    named_rows = {"inside": "labels", "classifier": "labels"}

    def __init__(self, *, word_width: int, n_labels: int, width: int) -> None:
        super().__init__()
        self.narrow = Linear(word_width, width)
        self.namesakes = Linear(width, width)
        self.inside = Linear(width, n_labels)
        self.parts = Linear(word_width + 3 * width, 3 * width)
        self.lengths = nn.Embedding(MAX_WORDS + 1, width)
        nn.init.normal_(self.lengths.weight, std=0.1)
        self.classifier = Linear(width, n_labels)
        nn.init.constant_(self.inside.bias, -4.0)
        nn.init.constant_(self.classifier.bias, -4.0)
        self.dropout = nn.Dropout(0.0)

    def forward(self, words: Tensor, layout: Layout) -> SpanScores:
        words = self.dropout(words)
        sentence = torch.repeat_interleave(layout.sentence_lengths)
        hidden = self._with_namesakes(self.narrow(words), layout.sentence_doc[sentence], layout)
        inside = self.inside(hidden)
        kept = (inside.amax(1) > _LOWEST_LOGIT).nonzero()[:, 0]
        first, last = _spans_of_neighbours(kept + sentence[kept])
        # A gap of zeros between sentences keeps each from seeing the next.
        slot = torch.arange(len(words), device=words.device) + sentence + 1
        spaced = hidden.new_zeros(len(words) + len(layout.sentence_doc) + 1, hidden.shape[1])
        spaced = spaced.index_copy(0, slot, hidden)
        around = [spaced.index_select(0, slot[kept] + step) for step in (-1, 0, 1)]
        parts = self.parts(torch.cat([words.index_select(0, kept), *around], dim=1))
        starts, ends, middles = parts.chunk(3, dim=1)
        lengths = last - first + 1
        span, word = expand_ranges(first, lengths)
        values = weighted_sum(middles.contiguous(), word, 1 / lengths[span], span, len(first))
        values = values + starts.index_select(0, first) + ends.index_select(0, last)
        logits = self.classifier(functional.gelu(values + self.lengths(lengths)))
        spans = torch.stack([kept[first], kept[last] + 1], dim=1)
        return SpanScores(spans, torch.cat([inside, logits]))

    def _with_namesakes(self, words: Tensor, doc: Tensor, layout: Layout) -> Tensor:
        """A name may be plain in one sentence and obscure in the next, so its places share."""
        names, name = (doc * len(words) + layout.word_spelling).unique(return_inverse=True)
        shared = self.namesakes(segment_mean(words, name, len(names)))
        return functional.gelu(words + shared.index_select(0, name))


def _spans_of_neighbours(positions: Tensor) -> tuple[Tensor, Tensor]:
    """Return the first and the last row of each span of consecutive positions, which are sorted."""
    rows = torch.arange(len(positions), device=positions.device)
    run = positions - rows
    remaining = torch.searchsorted(run, run, right=True) - rows
    return expand_ranges(rows, remaining.clamp(max=MAX_WORDS))
