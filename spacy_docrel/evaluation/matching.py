"""Which predicted relations are right. Every score, list of errors and page comes from here.

Every gold relation counts, also one whose entities were never found. So does every predicted one,
also one whose entities have no ID, unless the document says that it was not annotated for it.
"""

import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from ..document.annotation import Entity, Relation
from ..document.gold import Fact, Gold, Key
from ..document.identifiers import bare_id
from ..errors import DocRelError, DocRelWarning
from .biored import in_biored_terms

# By "id", an entity has to have the gold ID. By "mentions", the place of a gold mention will do.
Matching = Literal["id", "mentions"]
# Tells whether a protocol leaves a wrong prediction out of the count.
PairFilter = Callable[[Fact, Gold], bool]

_PAIR = np.array([[0, 1]])


class Outcome(NamedTuple):
    """A relation that is gold, predicted or both."""

    gold: Relation | None
    predicted: Relation | None
    label: str
    pair: tuple[Key, Key]
    is_cross_sentence: bool

    @property
    def is_right(self) -> bool:
        return self.gold is not None and self.predicted is not None

    @property
    def score(self) -> float | None:
        return self.predicted.score if self.predicted else None


def match_all(
    golds: Sequence[Gold],
    predicted: Sequence[Sequence[Relation]],
    matching: Matching | None,
    has_ids: bool,
    is_left_out: PairFilter | None = None,
) -> tuple[Matching, list[list[Outcome]]]:
    """Return how the relations were matched, and the outcomes of each document.

    Unless the user chose, they are matched by ID if all gold relations name IDs, and the source of
    the entities `has_ids`. What was predicted has no say.
    """
    arguments = _arguments(relation for gold in golds for relation in gold.relations)
    names_ids = all(gold.grouping == "entity" for gold in golds) and all(
        e.linked for e in arguments
    )
    if matching == "id" and not names_ids:
        raise DocRelError("The gold relations do not all name IDs. Match them by mentions.")
    matching = matching or ("id" if names_ids and has_ids and arguments else "mentions")
    if matching == "id":
        _warn_if_no_id_is_shared(golds, _arguments(r for own in predicted for r in own))
    pairs = zip(*in_biored_terms(golds, predicted), strict=True)
    return matching, [_match(gold, own, matching, is_left_out) for gold, own in pairs]


def check_is_gold(golds: Sequence[Gold]) -> None:
    if any(relation.score is not None for gold in golds for relation in gold.relations):
        raise DocRelError(
            "The relations that should be gold have scores, so they are a model's predictions. "
            "Give the annotated corpus."
        )


def _match(
    gold: Gold, predicted: Sequence[Relation], matching: Matching, is_left_out: PairFilter | None
) -> list[Outcome]:
    def outcome(fact: Fact, own: Relation, truth: Relation | None, is_predicted: bool) -> Outcome:
        ends = (gold.entity(end) for end in ((truth or own).head, (truth or own).tail))
        is_cross = gold.content.sentences.separate(*ends)
        return Outcome(truth, own if is_predicted else None, fact[1], (fact[0], fact[2]), is_cross)

    def is_judged(relation: Relation, fact: Fact) -> bool:
        is_known = gold.knows([relation.head, relation.tail], _PAIR, [relation.label]).item()
        return is_known and not (is_left_out and is_left_out(fact, gold))

    missed, outcomes = dict(gold.facts), []
    # If two rows say the same, only the likelier one is right.
    for relation in sorted(predicted, key=lambda own: -(own.score or 0)):
        fact = gold.fact(relation, by_id=matching == "id")
        if fact in gold.facts or is_judged(relation, fact):
            outcomes.append(outcome(fact, relation, missed.pop(fact, None), True))
    return outcomes + [outcome(fact, truth, truth, False) for fact, truth in missed.items()]


def _arguments(relations: Iterable[Relation]) -> list[Entity]:
    return [entity for relation in relations for entity in (relation.head, relation.tail)]


def _warn_if_no_id_is_shared(golds: Sequence[Gold], predicted: Sequence[Entity]) -> None:
    ours = {bare_id(entity.id) for gold in golds for entity in gold.entities if entity.linked}
    theirs = {bare_id(entity.id) for entity in predicted}
    if ours and theirs and ours.isdisjoint(theirs):
        warnings.warn(
            f"No related entity has an ID that the gold data has. Theirs are like {min(theirs)!r}, "
            f"and the gold ones like {min(ours)!r}. To compare the places of their mentions, give "
            '--match mentions, or scorer_cfg={"matching": "mentions"} to nlp.evaluate.',
            DocRelWarning,
            stacklevel=2,
        )
