"""Quick dev scores while a model trains: with gold entities, and at the best threshold."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from spacy.util import minibatch
from torch import Tensor

from spacy_docrel.nn.layout import Layout
from spacy_docrel.nn.loss import span_targets

from .corpora import BENCHMARKS, CORPORA, dev_records
from .examples import Example, example_of
from .labels import TYPES
from .network import Lesson, Model


def print_dev_scores(model: Model) -> None:
    for name, pipeline in BENCHMARKS.items():
        if pipeline in model.heads:
            corpus = CORPORA[name]
            examples = [example_of(r, corpus.types, corpus.questions) for r in dev_records(name)]
            print(f"  {name} dev: {_scores(model, pipeline, examples)}", flush=True)


@torch.inference_mode()
def _scores(model: Model, pipeline: str, examples: Sequence[Example]) -> str:
    heads: Any = model.eval().heads[pipeline]
    spans, pairs, n_mentions = [], [], 0
    for lesson, layout, words in _encoded(model, examples):
        found, logits = heads.ner(words, layout)
        gold = torch.cat([layout.mention_words, layout.mention_type[:, None]], dim=1).unique(dim=0)
        is_right = span_targets(found, gold, len(words), len(TYPES))
        marked = torch.as_tensor(lesson.examples[0].marks_type)
        spans.append(torch.stack([logits, is_right])[:, len(words) :, marked].flatten(1))
        n_mentions += len(gold)
        if len(layout.pairs):
            scores = heads.relations(words, layout).logits.sigmoid() * lesson.joined("is_known")
            targets = lesson.joined("targets") * lesson.joined("is_known")
            head, tail = layout.pairs.unbind(1)
            is_first = (head < tail) | (layout.entity_type[head] != layout.entity_type[tail])
            typed = targets.gather(1, scores.argmax(1, keepdim=True))[:, 0]
            pairs.append(torch.stack([scores.sum(1), targets.amax(1), typed])[:, is_first])
    confidence, is_related, is_typed = torch.cat(pairs, dim=1)
    n_relations = sum(example.n_relations for example in examples)
    figures = {
        "NER": _best_f1(*torch.cat(spans, dim=1), n_gold=n_mentions),
        "pairs": _best_f1(confidence, is_related, n_gold=n_relations),
        "typed": _best_f1(confidence, is_typed, n_gold=n_relations),
    }
    return ", ".join(f"{name} {100 * value:.1f}" for name, value in figures.items())


def _encoded(model: Model, examples: Sequence[Example]) -> Iterator[tuple[Lesson, Layout, Tensor]]:
    for own in minibatch(examples, 25):
        lesson = Lesson(own, [0] * len(own))
        layout = (batch := lesson.batch).layout
        yield lesson, layout, model.read(model.embed(batch), layout)


def _best_f1(*columns: Tensor, n_gold: int) -> float:
    scores, is_right = columns
    n_right = is_right[scores.argsort(descending=True)].cumsum(0).numpy()
    return float((2 * n_right / (np.arange(len(scores)) + 1 + n_gold)).max(initial=0))
