"""The ways in which each corpus is scored."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_docrel.document.mentions import MENTIONS_KEY
from spacy_docrel.document.storage import load_relations
from spacy_docrel.evaluation.mesh import HypernymFilter
from spacy_docrel.pipeline.evaluating import evaluate, with_entities_of, with_gold_entities
from spacy_docrel.pipeline.loading import relation_component
from spacy_docrel.pipeline.running import relate

from . import subsets
from .corpora import MESH_TREE, TASK_ENTITIES, read_sources
from .sources import fetch


def without_ids(doc: Doc) -> Doc:
    doc.spans[MENTIONS_KEY] = [Span(doc, s.start, s.end, s.label) for s in doc.spans[MENTIONS_KEY]]
    return doc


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

    if corpus == "cdr":
        scores = {
            "unfiltered": score(docs),
            "filtered": score(docs, is_left_out=HypernymFilter(fetch(MESH_TREE))),
        }
        scores["no concept IDs"] = evaluate(
            nlp, docs, [*map(without_ids, with_gold_entities(docs))]
        ).scores
        if split == "dev":
            scores["unfiltered"]["average_precision"] = average_precision(nlp, docs)
        if split == "test":
            inputs = with_entities_of(docs, read_sources(TASK_ENTITIES), nlp)
            scores["DNorm and tmChem"] = evaluate(nlp, docs, inputs).scores
        return scores
    scores = {"all pairs": score(docs)}
    if corpus in ("wlp", "wnut", "mstg"):
        scores["given pairs"] = score(docs, given_pairs=True)
        if 0 < len(unseen := subsets.unseen(docs, training)) < len(docs):
            scores["all pairs, no repeats"] = score(unseen)
            scores["given pairs, no repeats"] = score(unseen, given_pairs=True)
    return scores
