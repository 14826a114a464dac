"""An entailment model that takes back the relations which a text denies."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import torch
from tqdm import tqdm

from spacy_docrel.architectures.entailment_reader import EntailmentReader, Question, download
from spacy_docrel.document.description import DEFAULT_MODEL
from spacy_docrel.features.premises import Premise, premises_of

from ..distilling.examples import Example
from .labels import CHEMICAL, DISEASE, LABELS, NEGATIVE, POSITIVE, TYPES

NEGATION = re.compile(
    r"(?i)\b(?:not(?! (?:shown|only|known|clear))|no(?!\.)|never|neither|nor|none|failed to|"
    r"lack of|ineffective|un(?:affected|changed|altered|related|likely))\b"
)
# What a relation says, and its denial.
_WORDINGS = {
    (CHEMICAL, POSITIVE, DISEASE): ("{} causes {}.", "{} does not cause {}."),
    (CHEMICAL, NEGATIVE, DISEASE): (
        "{} is effective against {}.",
        "{} is not effective against {}.",
    ),
}
_ANY_RELATION = "{} is associated with {}.", "{} is not associated with {}."
# The model is slow, so it is asked only of pairs that are this likely, and whether a sentence
# states a relation only where the denial has these log odds.
_LOWEST_SCORE, _LOWEST_DENIAL = 0.25, -3.0


class _Doubt(NamedTuple):
    example: int
    pair: int
    statement: Question
    denial: Question


def take_back(examples: Sequence[Example]) -> list[Example]:
    """Lower the targets of the pairs that are denied. Return the examples that lose a relation."""
    settings, weights = download(DEFAULT_MODEL)
    reader = EntailmentReader(**settings).eval()
    reader.load_state_dict(weights)
    doubts = [doubt for number, own in enumerate(examples) for doubt in _doubts(number, own)]
    denied = _log_odds(reader, [own.denial for own in doubts])
    doubts = [own for own in doubts if denied[own.denial] > _LOWEST_DENIAL]
    stated = _log_odds(reader, [own.statement for own in doubts])
    changed = {}
    for number, pair, statement, denial in doubts:
        trust = float((stated[statement] - denied[denial]).sigmoid())
        examples[number].targets[pair] *= trust
        if trust < 0.5:
            changed[number] = examples[number]
    return list(changed.values())


def _doubts(number: int, example: Example) -> Iterator[_Doubt]:
    """Only a pair that shares one sentence is in doubt, as another might state it."""
    instance, scores = example.instance, example.targets * example.is_known
    (rows,) = (scores.sum(axis=1) >= _LOWEST_SCORE).nonzero()
    likely = replace(instance, pairs=instance.pairs[rows])
    for row, (premise, *others) in zip(rows.tolist(), premises_of(likely), strict=True):
        if not (others or premise.is_across) and NEGATION.search(premise.text):
            head, tail = (TYPES[own] for own in instance.entity_type[instance.pairs[row]])
            wordings = _WORDINGS.get((head, LABELS[scores[row].argmax()], tail))
            yield _Doubt(number, row, *_questions(premise, wordings))


def _questions(premise: Premise, wordings: Sequence[str] | None) -> list[Question]:
    names = [premise.head, premise.tail]
    if wordings is None and premise.mentions[0] > premise.mentions[1]:
        names.reverse()  # Both directions of a pair then ask the same.
    return [(premise.text, own.format(*names)) for own in wordings or _ANY_RELATION]


@torch.inference_mode()
def _log_odds(reader: EntailmentReader, asked: Sequence[Question]) -> dict[Question, torch.Tensor]:
    questions = list(dict.fromkeys(asked))
    answers: dict[Question, torch.Tensor] = {}
    with tqdm(total=len(questions), unit=" questions", mininterval=10) as progress:
        for numbers, logits in reader.in_batches(questions):
            answers |= {questions[n]: own for n, own in zip(numbers, logits, strict=True)}
            progress.update(len(numbers))
    return answers
