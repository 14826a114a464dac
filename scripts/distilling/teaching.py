"""What the teachers make of text that nobody has annotated."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch

from spacy_docrel.architectures.span_finder import FoundSpans
from spacy_docrel.document.content import Content
from spacy_docrel.document.sentences import Segmentation
from spacy_docrel.features.instances import words_only
from spacy_docrel.formats.record import Record
from spacy_docrel.pipeline.decoding import best_mentions
from spacy_docrel.pipeline.defaults import NER_THRESHOLD

from .examples import Example, Guesses, for_relations
from .lessons import Lesson, of_equal_size, word_starts
from .network import Model
from .parallel import in_parallel

_CHARACTERS_PER_BATCH = 200_000 if torch.cuda.is_available() else 50_000
_NO_PAIRS = np.zeros((0, 0))
_LEAST_CHANCE = 0.01


@torch.inference_mode()
def tagged(
    texts: Sequence[str],
    teacher: Model,
    types: Mapping[str, Sequence[str]],
    segmentation: Segmentation = "sentences",
) -> dict[str, list[Record]]:
    """Return the texts with the mentions that each pipeline's NER finds, among its `types`."""

    def prepare(numbers: list[int]) -> tuple[Lesson, list[np.ndarray]]:
        instances = (words_only(Content(texts[number], (), segmentation)) for number in numbers)
        examples = [Example(own, np.ones(1, bool), _NO_PAIRS, _NO_PAIRS, 0) for own in instances]
        return Lesson.of(examples, teacher.spell), [own.instance.word_places for own in examples]

    batches = _by_length(texts)
    records = {name: [Record("", text) for text in texts] for name in teacher.eval().heads}
    for numbers, (lesson, places) in zip(batches, in_parallel(prepare, batches), strict=True):
        words = teacher.encode(lesson := lesson.to(teacher.device))
        for pipeline, heads in teacher.heads.items():
            spans, logits = (own.numpy(force=True) for own in heads.ner(words, lesson.layout))
            best = best_mentions(FoundSpans(spans, logits), places, types[pipeline], NER_THRESHOLD)
            for number, mentions in zip(numbers, best, strict=True):
                records[pipeline][number] = Record("", texts[number], sorted(mentions))
    return records


@torch.inference_mode()
def labelled(
    records: Sequence[Record],
    teachers: Mapping[Model, float],
    pipeline: str,
    as_examples: Callable[[Record], list[Example]],
) -> list[Example]:
    """Return examples whose targets are a weighted sum of the teachers' probabilities."""

    def prepare(numbers: list[int]) -> tuple[list[Example], list[Lesson]]:
        examples = [own for number in numbers for own in as_examples(records[number])]
        asking = for_relations(examples)
        return examples, [Lesson.of(asking, teacher.spell) for teacher in teachers if asking]

    every = []
    for examples, lessons in in_parallel(prepare, _by_length([own.text for own in records])):
        every += examples
        scores: Any = sum(
            weight * probabilities(teacher, pipeline, lesson)
            for (teacher, weight), lesson in zip(teachers.items(), lessons, strict=False)
        )
        ends = np.cumsum([len(own.targets) for own in examples])
        for example, end in zip(examples, ends, strict=True):
            if len(example.targets):
                example.targets[:] = scores[end - len(example.targets) : end]
    return every


@torch.inference_mode()
def reconsidered(
    examples: Sequence[Example], teachers: Mapping[Model, float], pipeline: str
) -> list[Example]:
    """As `labelled`, for teachers that need not see the mentions. One pass of each then also gives
    its own guesses at those, whatever mentions the pairs are between."""

    def prepare(batch: list[Example]) -> list[Lesson]:
        return [Lesson.of(batch, teacher.spell) for teacher in teachers]

    runs = _by_length(["".join(own.instance.spaced_words) for own in examples])
    batches, every = [[examples[number] for number in run] for run in runs], []
    for batch, lessons in zip(batches, in_parallel(prepare, batches), strict=True):
        answers = (
            _answers(teacher, pipeline, lesson, weight)
            for (teacher, weight), lesson in zip(teachers.items(), lessons, strict=True)
        )
        scores, *guesses = zip(*answers, strict=True)
        spans, chances = map(np.concatenate, guesses)
        ends = np.cumsum([len(own.targets) for own in batch])
        targets, words = np.split(np.sum(scores, axis=0), ends[:-1]), pairwise(word_starts(batch))
        for own, target, (start, end) in zip(batch, targets, words, strict=True):
            rows = (start <= spans[:, 0]) & (spans[:, 0] < end)
            guessed = Guesses(spans[rows] - [start, start, 0], chances[rows])
            every.append(own._replace(targets=target, guesses=guessed))
    return every


def _answers(
    teacher: Model, pipeline: str, lesson: Lesson, weight: float
) -> tuple[np.ndarray, ...]:
    """Return the weighted scores of the pairs, and the two parts of `Guesses`."""
    lesson, heads = lesson.to(teacher.device), teacher.eval().heads[pipeline]
    words, scores = teacher.encode(lesson), lesson.targets
    if len(scores):
        scores = heads.relations(words, lesson.layout).logits.sigmoid()
    spans, logits = heads.ner(words, lesson.layout)
    chances = logits[len(words) :].sigmoid()
    row, kind = (chances > _LEAST_CHANCE).nonzero().unbind(1)
    parts = weight * scores, torch.column_stack([spans[row], kind]), weight * chances[row, kind]
    return tuple(own.numpy(force=True) for own in parts)


def probabilities(model: Model, pipeline: str, lesson: Lesson) -> np.ndarray:
    words = model.eval().encode(lesson := lesson.to(model.device))
    return model.heads[pipeline].relations(words, lesson.layout).logits.sigmoid().numpy(force=True)


def _by_length(texts: Sequence[str]) -> list[list[int]]:
    """Numbers and punctuation make more pieces of a text than its length would."""
    sizes = [len(text) + 5 * sum(map(text.count, "(),.-=%")) for text in texts]
    return of_equal_size(sizes, np.argsort(sizes).tolist(), _CHARACTERS_PER_BATCH)
