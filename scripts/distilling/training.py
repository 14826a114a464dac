"""The training loop of the teachers and their students."""

import random
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.lr_scheduler import LambdaLR
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from .examples import Example
from .lessons import Lesson, of_equal_size
from .network import Model
from .parallel import in_parallel

_WARMUP_STEPS = 100
# A trial on little data takes smaller steps, or it would end within the warm-up and learn nothing.
_MIN_STEPS = 2 * _WARMUP_STEPS
_N_REPORTS = 3
_N_WORKERS = 6
# Documents that are padded together differ by about this share of their length.
_LENGTH_NOISE = 0.1


class Share(NamedTuple):
    """Some examples, and how many times training is to see each."""

    examples: Sequence[Example]
    repeats: float


Shares = Mapping[str, Sequence[Share]]  # by pipeline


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


def train(
    model: Model,
    shares: Shares,
    recipe: Recipe,
    report: Callable[[Model], None],
) -> Model:
    """`shares` has what each pipeline learns from. Return the averaged weights."""
    steps = [(name, own) for name in shares for own in _batches(shares[name], recipe, model.pads)]
    if not steps:
        print("This share of the data has no examples for this stage.")
        return model
    random.shuffle(steps)
    for module in model.train().modules():
        if isinstance(module, nn.Dropout):
            module.p = recipe.dropout
    optimizers = model.optimizers(recipe.learn_rate)
    schedules = [LambdaLR(own, lambda step: _rate(step + 1, len(steps))) for own in optimizers]
    weights = [own for own in model.parameters() if own.requires_grad]
    average = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(max(1 - 8 / len(steps), 0)))
    lessons = in_parallel(lambda own: (own[0], Lesson.of(own[1], model.spell)), steps, _N_WORKERS)
    started = time.perf_counter()
    for step, (pipeline, lesson) in enumerate(lessons, start=1):
        _backpropagate(model, pipeline, lesson.to(model.device), recipe)
        nn.utils.clip_grad_norm_(weights, 1.0)
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        average.update_parameters(model)
        if step * _N_REPORTS // len(steps) > (step - 1) * _N_REPORTS // len(steps):
            print(f"Step {step:,} of {len(steps):,}, {time.perf_counter() - started:.0f} s")
            report(average.module)  # type: ignore[arg-type]
    model.load_state_dict(average.module.state_dict())
    return model


def _rate(step: int, n_steps: int) -> float:
    return min(step / _WARMUP_STEPS, 1, 0.05 + 1.5 * (1 - step / n_steps))


def _batches(shares: Sequence[Share], recipe: Recipe, by_length: bool) -> list[list[Example]]:
    drawn = [
        example
        for examples, repeats in shares
        for example in examples
        for _ in range(int(repeats + random.random()))
    ]
    sizes = [len(example.instance.words) for example in drawn]
    order = random.sample(range(len(drawn)), len(drawn))
    if by_length:
        order.sort(key=lambda number: sizes[number] * (1 + _LENGTH_NOISE * random.random()))
    budget = min(recipe.words_per_step, sum(sizes) // _MIN_STEPS + 1)
    return [[drawn[n] for n in run] for run in of_equal_size(sizes, order, budget)]


def _backpropagate(model: Model, pipeline: str, lesson: Lesson, recipe: Recipe) -> None:
    is_hidden = _hidden_words(lesson, recipe.hiding)
    is_kept = (torch.rand_like(is_hidden, dtype=torch.float32) >= recipe.word_dropout) & ~is_hidden
    embedded = functional.dropout(model.embed(lesson, is_kept), recipe.dropout / 2)

    def run(words: Tensor) -> None:
        states = model.read(words, lesson)
        (model.heads[pipeline](states, lesson, is_hidden) / len(states)).backward()

    if not recipe.adversarial:
        return run(embedded)
    perturbation = torch.zeros_like(embedded, requires_grad=True)
    run(embedded + perturbation)
    assert perturbation.grad is not None
    size = perturbation.grad.square().mean().sqrt().clamp(min=1e-12)
    return run(embedded.detach() + recipe.adversarial * perturbation.grad / size)


def _hidden_words(lesson: Lesson, share: float) -> Tensor:
    layout, device = lesson.layout, lesson.targets.device
    has_pairs = torch.zeros(layout.n_docs, device=device)
    has_pairs.index_fill_(0, layout.entity_doc[layout.pairs[:, 0]], 1)
    hides = (torch.rand_like(has_pairs) < share * has_pairs)[layout.entity_doc]
    is_hidden = (hides & (torch.rand(len(hides), device=device) < 0.5))[layout.mention_entity]
    mention, word = layout.words_of_mentions
    hidden = torch.zeros_like(layout.word_spelling, dtype=torch.bool)
    return hidden.index_fill_(0, word[is_hidden[mention]], True)
