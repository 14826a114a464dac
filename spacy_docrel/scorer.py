"""Precision, recall and F1 of predicted relations.

Every gold relation is in the denominator, also one whose entities were never found.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from spacy.scorer import PRFScore
from spacy.training import Example
from spacy.util import registry

from .annotation import Link
from .calibration import calibration_error
from .gold import Fact, Gold, Key
from .reading import Reading
from .relations import has_relations
from .storage import load_links

SCORER = "spacy_docrel.relation_scorer.v1"
# Whether a wrong prediction goes uncounted.
Excuse = Callable[[Fact, Gold], bool]


@registry.scorers(SCORER)
def make_relation_scorer() -> Callable[..., dict[str, Any]]:
    return score_relations


class Verdict(NamedTuple):
    """A relation that is gold, predicted or both."""

    link: Link  # the gold one, if there is one
    is_gold: bool
    is_predicted: bool
    score: float | None
    is_inter: bool
    pair: tuple[Key, Key]


class Judgement(NamedTuple):
    verdicts: list[list[Verdict]]  # for each example
    by_id: bool


def score_relations(
    examples: Iterable[Example], *, reading: Reading, excuse: Excuse | None = None, **_: Any
) -> dict[str, Any]:
    annotated = [example for example in examples if has_relations(example.reference)]
    scores = summarise(judge(annotated, reading, excuse))
    return scores if annotated else dict.fromkeys(scores)


def judge(examples: Sequence[Example], reading: Reading, excuse: Excuse | None) -> Judgement:
    golds = [reading.gold(example.reference) for example in examples]
    by_id = _can_match_by_id(examples, golds, reading)

    def verdicts(example: Example, gold: Gold) -> Iterator[Verdict]:
        sentences = reading.sentences(example.reference, gold.groups)
        predicted = {
            gold.fact(link, by_id=by_id): link
            for link in load_links(example.predicted) or ()
            # A relation without IDs makes no claim that a list of IDs could confirm or refute.
            if not by_id or (link.head.linked and link.tail.linked)
        }
        for fact, link in (predicted | gold.facts).items():
            if fact in gold.facts or not (excuse and excuse(fact, gold)):
                score = predicted[fact].score if fact in predicted else None
                is_inter = sentences.separate(gold.entity(link.head), gold.entity(link.tail))
                pair = fact[0], fact[2]
                yield Verdict(link, fact in gold.facts, fact in predicted, score, is_inter, pair)

    return Judgement(
        [
            list(verdicts(example, gold)) if has_relations(example.reference) else []
            for example, gold in zip(examples, golds, strict=True)
        ],
        by_id,
    )


def summarise(judgement: Judgement) -> dict[str, Any]:
    tallies = {name: PRFScore() for name in ("rel", "rel_intra", "rel_inter", "rel_pair")}
    per_label: dict[str, PRFScore] = defaultdict(PRFScore)
    for own in judgement.verdicts:
        tallies["rel_pair"].score_set(
            {v.pair for v in own if v.is_predicted}, {v.pair for v in own if v.is_gold}
        )
        for verdict in own:
            place = tallies["rel_inter" if verdict.is_inter else "rel_intra"]
            for tally in (tallies["rel"], per_label[verdict.link.label], place):
                tally.tp += verdict.is_gold and verdict.is_predicted
                tally.fp += not verdict.is_gold
                tally.fn += not verdict.is_predicted
    scores = {
        f"{prefix}_{key}": value
        for prefix, tally in tallies.items()
        for key, value in _summary(tally).items()
    }
    claims = [
        (v.score, v.is_gold) for own in judgement.verdicts for v in own if v.score is not None
    ]
    return scores | {
        "rel_per_type": {label: _summary(per_label[label]) for label in sorted(per_label)},
        "rel_calibration_error": calibration_error([c[0] for c in claims], [c[1] for c in claims]),
        "rel_matched_by": "id" if judgement.by_id else "mentions",
    }


def _can_match_by_id(examples: Sequence[Example], golds: Sequence[Gold], reading: Reading) -> bool:
    """The gold relations all name IDs, and the entities that were used have IDs too."""
    links = [link for gold in golds for link in gold.links]
    predicted = (link for example in examples for link in load_links(example.predicted) or ())
    return (
        reading.grouping == "entity"
        and bool(links)
        and all(link.head.linked and link.tail.linked for link in links)
        and any(link.head.linked or link.tail.linked for link in predicted)
    )


def _summary(tally: PRFScore) -> dict[str, Any]:
    return {"p": tally.precision, "r": tally.recall, "f": tally.fscore, "gold": tally.tp + tally.fn}
