from typing import NamedTuple

import torch
from torch import Tensor

from .layout import Layout, Scores
from .segments import expand_ranges, segment_argmax, segment_logsumexp, segment_max, starts_of


class MentionPairs(NamedTuple):
    """Each mention of a candidate's head with each mention of its tail."""

    candidate: Tensor
    head: Tensor
    tail: Tensor

    @classmethod
    def of(cls, layout: Layout) -> "MentionPairs":
        by_entity = layout.mention_entity.argsort(stable=True)
        counts = torch.bincount(layout.mention_entity)
        starts = starts_of(counts)
        heads, tails = layout.pairs.unbind(1)
        candidate, head = expand_ranges(starts[heads], counts[heads])
        row, tail = expand_ranges(starts[tails[candidate]], counts[tails[candidate]])
        return cls(candidate[row], by_entity[head[row]], by_entity[tail])

    @classmethod
    def within_sentences(cls, layout: Layout) -> "MentionPairs":
        """Return only the pairs that share a sentence, sentence by sentence."""
        pairs = cls.of(layout)
        rows = pairs.head.argsort(stable=True)
        rows = rows[pairs.in_one_sentence(layout)[rows]]
        return cls(pairs.candidate[rows], pairs.head[rows], pairs.tail[rows])

    def add_ends(self, mentions: Tensor) -> Tensor:
        """Add the first half of the head's row to the second half of the tail's."""
        head, tail = self._ends(mentions)
        return head.add_(tail)

    def multiply_ends(self, mentions: Tensor) -> Tensor:
        """As `add_ends`, but the product."""
        return torch.mul(*self._ends(mentions))

    def in_one_sentence(self, layout: Layout) -> Tensor:
        return layout.mention_sentence[self.head] == layout.mention_sentence[self.tail]

    def best(self, weights: Tensor, layout: Layout) -> Tensor:
        """Return each candidate's two mentions with the greatest weight: `(n_pairs, 2)`."""
        if not len(weights):
            return torch.zeros_like(layout.pairs)
        rows = segment_argmax(weights, self.candidate, len(layout.pairs))
        return torch.stack([self.head[rows], self.tail[rows]], dim=1)

    def best_to_read(self, weights: Tensor, layout: Layout) -> Tensor:
        """As `best`, but a sentence that has both entities beats two that have one each."""
        shared = self.in_one_sentence(layout)
        has_shared = segment_max(shared.long(), self.candidate, len(layout.pairs)) > 0
        return self.best(
            weights.masked_fill(has_shared[self.candidate] & ~shared, -torch.inf), layout
        )

    def pool(self, logits: Tensor, layout: Layout, *, find_evidence: bool) -> Scores:
        """Score each candidate by the log-sum-exp of its mention pairs."""
        logits = logits.float()
        pooled = segment_logsumexp(logits, self.candidate, len(layout.pairs))
        return Scores(pooled, self.best(logits.amax(1), layout) if find_evidence else None)

    def _ends(self, mentions: Tensor) -> tuple[Tensor, Tensor]:
        halves = mentions.unflatten(1, (2, -1)).flatten(0, 1)
        return halves.index_select(0, 2 * self.head), halves.index_select(0, 2 * self.tail + 1)
