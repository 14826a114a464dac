"""What the teachers make of abstracts that nobody has annotated."""

import random
from collections.abc import Iterable, Sequence
from typing import Any

import torch
from spacy.util import minibatch

from spacy_docrel.formats.record import Record

from .corpora import BENCHMARKS, CORPORA
from .examples import Example, example_of, usable
from .network import Lesson, Model

# Those without a candidate pair teach only the NER.
_SHARE_WITHOUT_PAIRS = 0.3
_BATCH_SIZE = 40


def labelled(records: Iterable[Record], teachers: Sequence[Model], pipeline: str) -> list[Example]:
    """Return examples whose targets are the teachers' mean probabilities."""
    (corpus,) = (CORPORA[name] for name, own in BENCHMARKS.items() if own == pipeline)
    every = usable(example_of(record, corpus.types, corpus.questions) for record in records)
    examples = [own for own in every if len(own.targets) or random.random() < _SHARE_WITHOUT_PAIRS]
    _label(examples, teachers, pipeline)
    return examples


@torch.inference_mode()
def _label(examples: Sequence[Example], teachers: Sequence[Model], pipeline: str) -> None:
    asking = (example for example in examples if len(example.targets))
    for own in minibatch(sorted(asking, key=lambda e: len(e.instance.words)), _BATCH_SIZE):
        batch, opinions = Lesson(own, []).batch, []
        for teacher in teachers:
            heads: Any = teacher.eval().heads[pipeline]
            words = teacher.read(teacher.embed(batch), batch.layout)
            opinions.append(heads.relations(words, batch.layout).logits.sigmoid())
        scores = batch.split_pairs(torch.stack(opinions).mean(0).numpy())
        for example, probabilities in zip(own, scores, strict=True):
            example.targets[:] = probabilities
