"""How large the batches are and how long training goes on, for this much data."""

from typing import NamedTuple

import numpy as np

from .plan import Plan

# A step learns from its relations, so where those are few it reads more words.
_RELATIONS_PER_STEP, _RELATIONS_PER_SLOW_STEP = 40, 16
_WORDS_PER_STEP = 500, 1_800
_GPU_BATCH_GAIN = 4
# An epoch of a small corpus is only a few steps, and the optimizer needs some hundreds.
_MIN_STEPS_PER_EPOCH = 8
_EVALUATIONS_OF_PATIENCE, _MAX_EVALUATIONS = 3, 20
_WORDS_PER_EVALUATION, _EPOCHS_TO_STALL = 300_000, 20
_FIXED_EPOCHS, _FIXED_STEPS, _FIXED_EVALUATIONS = 6, (200, 2_500), 4
# Where each document has many relations, a step teaches more, and fewer will do.
_FIXED_RELATIONS = 56_000
_VERDICTS_PER_STEP, _DESCRIBED_EPOCHS = 6, 2


class Schedule(NamedTuple):
    batch_size: int  # documents
    eval_frequency: int
    max_steps: int
    patience: int  # 0 for none

    def likely_steps(self, n_documents: int) -> float:
        """A small corpus stalls about half way. A large one has too few epochs to stall at all."""
        if not self.patience:
            return self.max_steps
        stalling = _EPOCHS_TO_STALL * n_documents / self.batch_size
        return float(np.clip(stalling, self.max_steps / 2, self.max_steps))


def until_dev_stalls(plan: Plan, gpu: bool) -> Schedule:
    size = _batch_size(plan, _RELATIONS_PER_STEP, gpu)
    documents = min(2 * plan.n_documents, _WORDS_PER_EVALUATION / max(plan.words_per_document, 1))
    every = int(np.clip(round(documents / size, -1), 50, 1_000))
    return Schedule(size, every, _MAX_EVALUATIONS * every, _EVALUATIONS_OF_PATIENCE * every)


def of_fixed_length(plan: Plan, gpu: bool) -> Schedule:
    size = _batch_size(plan, _RELATIONS_PER_SLOW_STEP, gpu)
    documents = min(
        _FIXED_EPOCHS * plan.n_documents, _FIXED_RELATIONS / plan.relations_per_document
    )
    steps = np.clip(documents / size, *_FIXED_STEPS)
    every = round(steps / _FIXED_EVALUATIONS)
    return Schedule(size, every, _FIXED_EVALUATIONS * every, 0)


def for_a_review(plan: Plan) -> Schedule:
    """So few verdicts cannot choose among steps, and so the last one is kept."""
    size = _within_limits(_VERDICTS_PER_STEP / plan.relations_per_document, plan)
    steps = max(_DESCRIBED_EPOCHS * plan.n_documents // size, 1)
    return Schedule(size, steps, steps, 0)


def _batch_size(plan: Plan, n_relations: int, gpu: bool) -> int:
    length = max(plan.words_per_document, 1)
    words = np.clip(n_relations / plan.relations_per_document * length, *_WORDS_PER_STEP)
    return _within_limits(words / length * (_GPU_BATCH_GAIN if gpu else 1), plan)


def _within_limits(size: float, plan: Plan) -> int:
    return int(np.clip(round(min(size, plan.n_documents / _MIN_STEPS_PER_EPOCH)), 1, 64))
