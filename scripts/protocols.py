"""The ways in which each corpus is scored."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from spacy_docrel.document.gold import Fact, Gold
from spacy_docrel.document.identifiers import Concept
from spacy_docrel.document.storage import load_relations
from spacy_docrel.evaluation.matching import PairFilter
from spacy_docrel.evaluation.mesh import HypernymFilter
from spacy_docrel.pipeline.evaluating import evaluate, with_gold_entities
from spacy_docrel.pipeline.loading import relation_component
from spacy_docrel.pipeline.running import relate

from . import subsets
from .corpora import MESH_TREE
from .sources import fetch


def lacks_id(fact: Fact, gold: Gold) -> bool:
    return not (isinstance(fact[0], Concept) and isinstance(fact[2], Concept))


def papers_filter() -> PairFilter:
    """Papers on CDR score only the pairs that have IDs and that are no hypernyms."""
    is_hypernym = HypernymFilter(fetch(MESH_TREE))
    return lambda fact, gold: lacks_id(fact, gold) or is_hypernym(fact, gold)


def average_precision(nlp: Language, references: Sequence[Doc]) -> float:
    """Score the ranking of all pairs, which varies less between seeds than F1 does."""
    component = relation_component(nlp)
    threshold, component.threshold = component.threshold, 0.0
    docs = list(relate(nlp, with_gold_entities(references)))
    component.threshold = threshold
    golds = [component.predictor.settings.reader.gold(reference) for reference in references]
    ranked = sorted(
        (-(relation.score or 0), gold.fact(relation) in gold.facts)
        for doc, gold in zip(docs, golds, strict=True)
        for relation in load_relations(doc) or ()
    )
    is_right = np.array([right for _, right in ranked])
    precision = is_right.cumsum() / np.arange(1, len(ranked) + 1)
    return float(precision[is_right].sum() / sum(len(gold.facts) for gold in golds))


def score_protocols(
    nlp: Language, corpus: str, split: str, docs: Sequence[Doc], training: Sequence[Doc]
) -> dict[str, Any]:
    def score(docs: Sequence[Doc], **protocol: Any) -> dict[str, Any]:
        return evaluate(nlp, docs, with_gold_entities(docs), **protocol).scores

    scores = {"all pairs": score(docs)}
    if corpus in ("cdr", "biored"):
        scores["linked pairs"] = score(docs, is_left_out=lacks_id)
    if corpus == "cdr":
        scores["filtered"] = score(docs, is_left_out=papers_filter())
        if split == "dev":
            scores["linked pairs"]["average_precision"] = average_precision(nlp, docs)
    if corpus in ("wlp", "wnut", "mstg"):
        scores["given pairs"] = score(docs, given_pairs=True)
        if 0 < len(unseen := subsets.unseen(docs, training)) < len(docs):
            scores["all pairs, no repeats"] = score(unseen)
            scores["given pairs, no repeats"] = score(unseen, given_pairs=True)
    return scores
