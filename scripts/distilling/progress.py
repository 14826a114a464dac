"""Quick dev scores while a model trains: with gold entities, and at the best threshold."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch
from spacy.util import minibatch
from torch import Tensor

from spacy_docrel.nn.loss import span_targets

from .examples import Example, for_relations
from .lessons import Lesson
from .network import Model
from .teaching import probabilities

_BATCH_SIZE = 50


@torch.inference_mode()
def print_dev_scores(dev: Mapping[str, Sequence[Example]], model: Model) -> None:
    for pipeline in model.eval().heads:
        figures = {"NER": _mention_f1(model, pipeline, dev[pipeline])}
        figures |= _relation_f1(model, pipeline, dev[pipeline])
        listed = ", ".join(f"{name} {100 * value:.1f}" for name, value in figures.items())
        print(f"  {pipeline} on dev: {listed}", flush=True)


def _mention_f1(model: Model, pipeline: str, examples: Sequence[Example]) -> float:
    rows, n_mentions = [], 0
    for lesson in _lessons(model, examples):
        layout = (lesson := lesson.to(model.device)).layout
        words = model.encode(lesson)
        found, logits = model.heads[pipeline].ner(words, layout)
        gold = lesson.spans.unique(dim=0)
        is_right = span_targets(found, gold, len(words), logits.shape[1])
        rows.append(torch.stack([logits, is_right])[:, len(words) :].flatten(1))
        n_mentions += len(gold)
    return _best_f1(*torch.cat(rows, dim=1).cpu(), n_gold=n_mentions)


def _relation_f1(model: Model, pipeline: str, examples: Sequence[Example]) -> dict[str, float]:
    rows = []
    for lesson in _lessons(model, for_relations(examples)):
        scores = torch.as_tensor(probabilities(model, pipeline, lesson)) * lesson.is_known
        targets, layout = lesson.targets * lesson.is_known, lesson.layout
        head, tail = layout.pairs.unbind(1)
        is_first = (head < tail) | (layout.entity_type[head] != layout.entity_type[tail])
        is_first |= not model.heads[pipeline].is_symmetric
        typed = targets.gather(1, scores.argmax(1, keepdim=True))[:, 0]
        rows.append(torch.stack([scores.sum(1), targets.amax(1), typed])[:, is_first])
    confidence, is_related, is_typed = torch.cat(rows, dim=1)
    n_relations = sum(example.n_relations for example in examples)
    return {
        "pairs": _best_f1(confidence, is_related, n_gold=n_relations),
        "typed": _best_f1(confidence, is_typed, n_gold=n_relations),
    }


def _lessons(model: Model, examples: Sequence[Example]) -> Iterator[Lesson]:
    ordered = sorted(examples, key=lambda own: len(own.instance.words))
    return (Lesson.of(own, model.spell) for own in minibatch(ordered, _BATCH_SIZE))


def _best_f1(*columns: Tensor, n_gold: int) -> float:
    scores, is_right = columns
    n_right = is_right[scores.argsort(descending=True)].cumsum(0).numpy()
    return float((2 * n_right / (np.arange(len(scores)) + 1 + n_gold)).max(initial=0))
