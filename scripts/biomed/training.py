"""The training loop of the teachers and their students."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from spacy_docrel.nn.layout import Layout

from ..optimizers import muon_and_adam
from .examples import Example
from .network import Lesson, Model

_WARMUP_STEPS = 100
_N_REPORTS = 4


class Share(NamedTuple):
    """The examples of one corpus, and how many times training is to see each."""

    examples: Sequence[Example]
    repeats: float
    conventions: int = 0


@dataclass(frozen=True)
class Recipe:
    learn_rate: float
    words_per_step: int
    dropout: float
    word_dropout: float
    # The share of documents in which some names are hidden, so that only their context is left.
    hiding: float
    # How far the words move for a second pass, in the direction that raises the loss most.
    adversarial: float = 0.0
    trains_lexicon: bool = False


def train(
    model: Model,
    shares: Mapping[str, Sequence[Share]],
    recipe: Recipe,
    report: Callable[[Model], None],
) -> Model:
    """`shares` has what each pipeline learns from. Return the averaged weights."""
    lessons = [(name, own) for name in shares for own in _lessons(shares[name], recipe)]
    random.shuffle(lessons)
    model.encoder.lexicon.requires_grad_(recipe.trains_lexicon)
    for module in model.train().modules():
        if isinstance(module, nn.Dropout):
            module.p = recipe.dropout
    optimizers = muon_and_adam(model, weight_decay=0.05)
    average = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(max(1 - 8 / len(lessons), 0)))
    for step, (name, lesson) in enumerate(lessons, start=1):
        _backpropagate(model, name, lesson, recipe)
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        share = min(step / _WARMUP_STEPS, 1, 0.1 + 1.5 * (1 - step / len(lessons)))
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = recipe.learn_rate * share
            optimizer.step()
            optimizer.zero_grad()
        average.update_parameters(model)
        if step * _N_REPORTS // len(lessons) > (step - 1) * _N_REPORTS // len(lessons):
            print(f"Step {step:,} of {len(lessons):,}", flush=True)
            report(average.module)  # type: ignore[arg-type]
    return average.module  # type: ignore[return-value]


def use_bfloat16(model: nn.Module) -> None:
    """Take matrix products in bfloat16, which is twice as fast on the CPUs that have it."""
    torch.backends.mkldnn.matmul.fp32_precision = "bf16"  # type: ignore[attr-defined]
    for lstm in (module for module in model.modules() if isinstance(module, nn.LSTM)):
        lstm.__class__ = _Bfloat16LSTM


class _Bfloat16LSTM(nn.LSTM):
    def forward(self, rows: Tensor) -> tuple[Tensor, None]:  # type: ignore[override]
        with torch.autocast("cpu", torch.bfloat16):
            return super().forward(rows.bfloat16())[0].float(), None


def _lessons(shares: Sequence[Share], recipe: Recipe) -> Iterator[Lesson]:
    drawn = [
        (example, conventions)
        for examples, repeats, conventions in shares
        for example in examples
        for _ in range(int(repeats + random.random()))
    ]
    random.shuffle(drawn)
    first = n_words = 0
    for position, (example, _) in enumerate(drawn, start=1):
        if (n_words := n_words + len(example.instance.words)) >= recipe.words_per_step:
            yield Lesson(*zip(*drawn[first:position], strict=True))
            first, n_words = position, 0


def _backpropagate(model: Model, pipeline: str, lesson: Lesson, recipe: Recipe) -> None:
    batch = lesson.batch
    layout = batch.layout
    is_hidden = _hidden_words(layout, recipe.hiding)
    is_kept = (torch.rand(len(is_hidden)) >= recipe.word_dropout) & ~is_hidden
    embedded = functional.dropout(model.embed(batch), recipe.dropout / 2) * is_kept[:, None]

    def run(words: Tensor) -> None:
        states = model.read(words, layout)
        (model.heads[pipeline](states, layout, lesson, is_hidden) / len(states)).backward()

    perturbation = torch.zeros_like(embedded, requires_grad=bool(recipe.adversarial))
    run(embedded + perturbation)
    if (gradient := perturbation.grad) is not None:
        size = gradient.square().mean().sqrt().clamp(min=1e-12)
        run(embedded.detach() + recipe.adversarial * gradient / size)


def _hidden_words(layout: Layout, share: float) -> Tensor:
    hides = (torch.rand(layout.n_docs) < share)[layout.entity_doc]
    is_hidden = (hides & (torch.rand(len(hides)) < 0.5))[layout.mention_entity]
    mention, word = layout.words_of_mentions
    hidden = torch.zeros(len(layout.word_spelling), dtype=torch.bool)
    return hidden.index_fill_(0, word[is_hidden[mention]], True)
