"""A batch of examples as tensors."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from spacy_docrel.features.batching import Batch
from spacy_docrel.nn.layout import Layout

from .examples import Example

# Gives what one kind of encoder is told about the words of a batch.
Spelling = Callable[[Batch], tuple[Tensor, ...]]


class Lesson(NamedTuple):
    layout: Layout
    words: tuple[Tensor, ...]
    conventions: Tensor  # (n_docs,)
    marks_type: Tensor  # (n_docs, n_types)
    targets: Tensor  # (n_pairs, n_labels)
    is_known: Tensor  # (n_pairs, n_labels)
    # As `Guesses`, with the words numbered through the batch.
    spans: Tensor
    chances: Tensor

    @classmethod
    def of(cls, examples: Sequence[Example], spell: Spelling) -> "Lesson":
        batch = Batch([example.instance for example in examples], n_entity_types=0, n_labels=0)
        starts, mentions = word_starts(examples), [own.mentions for own in examples]
        spans = [own.spans + [n, n, 0] for own, n in zip(mentions, starts, strict=False)]
        return cls(
            batch.layout,
            spell(batch),
            torch.tensor([own.conventions for own in examples]),
            torch.as_tensor(np.stack([own.marks_type for own in examples])),
            torch.as_tensor(np.concatenate([own.targets for own in examples])),
            torch.as_tensor(np.concatenate([own.is_known for own in examples])),
            torch.as_tensor(np.concatenate(spans)),
            torch.as_tensor(np.concatenate([own.chances for own in mentions])),
        )

    def to(self, device: torch.device) -> "Lesson":
        layout, words, *rest = self
        parts = {own.name: getattr(layout, own.name) for own in fields(layout)}
        moved = {name: own.to(device) for name, own in parts.items() if isinstance(own, Tensor)}
        words = tuple(own.to(device) for own in words)
        return Lesson(replace(layout, **moved), words, *(own.to(device) for own in rest))  # type: ignore[arg-type]

    @property
    def word_doc(self) -> Tensor:
        layout = self.layout
        n_words = len(layout.word_spelling)
        return layout.sentence_doc.repeat_interleave(layout.sentence_lengths, output_size=n_words)


def word_starts(examples: Sequence[Example]) -> np.ndarray:
    """Return the first word of each example in a batch, and then the number of words."""
    return np.cumsum([0, *(len(own.instance.words) for own in examples)])


def of_equal_size(sizes: Sequence[int], order: Sequence[int], budget: int) -> list[list[int]]:
    """Cut the numbers in `order` into runs whose sizes add up to about the budget."""
    run = np.cumsum(np.asarray(sizes, dtype=np.int64)[order]) // budget
    return [
        own.tolist()
        for own in np.split(np.asarray(order), np.flatnonzero(np.diff(run)) + 1)
        if len(own)
    ]
