"""A relation holds where the text entails its description. This needs no training, but takes it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.util import registry
from thinc.api import Model

from ..document.description import Description
from ..features.batching import Batch, Output
from ..features.premises import Premise, is_topical, premises_of
from ..features.schema import Schema
from .entailment_reader import EntailmentReader, Question, download
from .shim import ModuleShim, shim_of

NAME = "spacy_docrel.Entailment.v1"

# For a label that is not described for a pair's types.
_IMPOSSIBLE = -30.0
# What is taken off the log odds within one sentence and across two, and the share that is taken
# off of the gap to the best rival. They were chosen on three corpora together.
_DOUBTS, _RIVALRY = (1.0, 2.5), 0.5
# What a text is about is what it relates, so there is less to doubt.
_TOPIC_TRUST = 1.0


class _Trial(NamedTuple):
    pair: int
    label: int
    question: Question
    mentions: tuple[int, int]
    doubt: float


@registry.architectures(NAME)
def build_entailment(description: list[dict[str, Any]]) -> Model[Batch, Output]:
    """The description is in a list, or else a config would make a section of each label."""
    shim = ModuleShim(EntailmentReader)
    shim.description = Description.of(description[0], "The `description` of the model")
    return Model(NAME, _forward, init=_initialize, attrs={"dropout_rate": 0.0}, shims=[shim])


def description_of(model: Model) -> Description | None:
    return shim_of(model).description


def schema_of(description: Description) -> Schema:
    rows = {(own.head.casefold(), own.label, own.tail.casefold()) for own in description.claims}
    reach = description.max_distance
    return Schema(
        description.labels,
        sorted({name for head, _, tail in rows for name in (head, tail)}),
        sorted({(head, tail, reach, reach) for head, _, tail in rows}),
        sorted(rows),
    )


def _initialize(model: Model, X: None = None, Y: None = None) -> None:
    shim = shim_of(model)
    assert shim.description
    shim.cfg, state = download(shim.description.model)
    shim.restore(state)


def _forward(model: Model, batch: Batch, is_train: bool) -> tuple[Output, Callable]:
    """A label's score is that of its best premise and wording."""
    shim = shim_of(model)
    assert shim.description
    trials = list(_trials(batch, shim.description))
    scores = shim.run([own.question for own in trials], dropout=None).numpy()
    scores = scores - [own.doubt for own in trials]
    logits = np.full((len(batch.layout.pairs), batch.n_labels), _IMPOSSIBLE, dtype=np.float32)
    evidence, best = np.zeros((len(logits), 2), dtype=np.int64), {}
    for number in scores.argsort(kind="stable").tolist():
        own = best[trials[number][:2]] = trials[number]
        logits[own.pair, own.label], evidence[own.pair] = scores[number], own.mentions
    if not is_train:
        logits = _weighed_against_rivals(logits, batch, shim.description)
    return Output(logits, evidence), partial(_backpropagate, shim.module, [*best.values()])


def _trials(batch: Batch, description: Description) -> Iterator[_Trial]:
    schema, wordings = schema_of(description), defaultdict(list)
    for head, label, tail, means in description.claims:
        types = schema.type_ids[head.casefold()], schema.type_ids[tail.casefold()]
        wordings[types].append((description.labels.index(label), means))
    pair = first_mention = 0
    for instance in batch.instances:
        pair_types = instance.entity_type[instance.pairs].tolist()
        trusts = (_TOPIC_TRUST * is_topical(instance)).tolist()
        for (head, tail), trust, premises in zip(
            pair_types, trusts, premises_of(instance), strict=True
        ):
            for premise in premises:
                doubt = _DOUBTS[premise.is_across] - trust
                mentions = first_mention + premise.mentions[0], first_mention + premise.mentions[1]
                for number, means in wordings[head, tail]:
                    question = premise.text, _filled(means, premise)
                    yield _Trial(pair, number, question, mentions, doubt)
            pair += 1
        first_mention += len(instance.mention_entity)


def _filled(means: str, premise: Premise) -> str:
    return re.sub("{(head|tail)}", lambda slot: getattr(premise, slot[1]), means)


def _weighed_against_rivals(
    logits: np.ndarray, batch: Batch, description: Description
) -> np.ndarray:
    """Entailment models also accept the reverse of a statement, and the statement with a bystander
    in the place of one entity. But they favour the right one."""
    is_directed = [label not in description.symmetric for label in description.labels]
    parts = []
    for instance, own in zip(batch.instances, batch.split_pairs(logits), strict=True):
        reverse = instance.pair_rows(instance.pairs[:, ::-1])
        is_beaten = (reverse >= 0)[:, None] & is_directed & (own[reverse] > own)
        margin = own - own[reverse]
        lowered = np.minimum(own, margin)
        own = weighed = np.where(is_beaten, lowered, own)
        for ends in instance.pairs.T:
            best = np.full((len(instance.entities), batch.n_labels), _IMPOSSIBLE, own.dtype)
            np.maximum.at(best, ends, own)
            weighed = weighed - _RIVALRY * (best[ends] - own)
        parts.append(weighed)
    return np.concatenate(parts)


def _backpropagate(reader: EntailmentReader, trials: list[_Trial], d_logits: np.ndarray) -> None:
    """Only the trials that count are run again, a batch at a time, which bounds the memory."""
    trials = [own for own in trials if d_logits[own.pair, own.label]]
    gradient = torch.tensor([d_logits[own.pair, own.label] for own in trials])
    for numbers, logits in reader.in_batches([own.question for own in trials]):
        logits.backward(gradient[numbers].to(logits))
