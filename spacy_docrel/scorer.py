"""Precision, recall and F1 of predicted relations.

Every gold relation is in the denominator, also one whose entities were never found.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from spacy.scorer import PRFScore
from spacy.training import Example
from spacy.util import registry

from .calibration import calibration_error
from .gold import Fact, Gold
from .reading import Reading
from .relations import has_relations
from .storage import load_links

SCORER = "spacy_docrel.relation_scorer.v1"
# Whether a wrong prediction goes uncounted.
Excuse = Callable[[Fact, Gold], bool]


@registry.scorers(SCORER)
def make_relation_scorer() -> Callable[..., dict[str, Any]]:
    return score_relations


def score_relations(
    examples: Iterable[Example], *, reading: Reading, excuse: Excuse | None = None, **_: Any
) -> dict[str, Any]:
    annotated = [example for example in examples if has_relations(example.reference)]
    golds = [reading.gold(example.reference) for example in annotated]
    by_id = _can_match_by_id(annotated, golds, reading)
    overall = PRFScore()
    per_label: dict[str, PRFScore] = defaultdict(PRFScore)
    intra, inter = PRFScore(), PRFScore()
    unlabelled = PRFScore()
    claimed, were_right = [], []
    for example, gold in zip(annotated, golds, strict=True):
        sentences = reading.sentences(example.reference, gold.groups)
        predicted = {
            gold.fact(link, by_id=by_id): link
            for link in load_links(example.predicted) or ()
            # A relation without IDs makes no claim that a list of IDs could confirm or refute.
            if not by_id or (link.head.linked and link.tail.linked)
        }
        if excuse:
            excused = {fact for fact in predicted.keys() - gold.facts if excuse(fact, gold)}
            predicted = {fact: link for fact, link in predicted.items() if fact not in excused}
        unlabelled.score_set({fact[::2] for fact in predicted}, {fact[::2] for fact in gold.facts})
        for fact, link in (predicted | gold.facts).items():
            is_gold, is_predicted = fact in gold.facts, fact in predicted
            if is_predicted and (score := predicted[fact].score) is not None:
                claimed.append(score)
                were_right.append(is_gold)
            is_inter = sentences.separate(gold.entity(link.head), gold.entity(link.tail))
            for tally in (overall, per_label[link.label], inter if is_inter else intra):
                tally.tp += is_gold and is_predicted
                tally.fp += not is_gold
                tally.fn += not is_predicted
    tallies = {"rel": overall, "rel_intra": intra, "rel_inter": inter, "rel_pair": unlabelled}
    scores = {
        f"{prefix}_{key}": value
        for prefix, tally in tallies.items()
        for key, value in _summary(tally).items()
    }
    scores["rel_per_type"] = {label: _summary(per_label[label]) for label in sorted(per_label)}
    scores["rel_calibration_error"] = calibration_error(claimed, were_right)
    scores["rel_matched_by"] = "id" if by_id else "mentions"
    return scores if annotated else dict.fromkeys(scores)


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
