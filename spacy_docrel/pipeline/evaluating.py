"""Running a pipeline on annotated documents, and scoring it under any of the protocols."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..document.annotation import Relation
from ..document.gold import Gold
from ..document.identifiers import is_linked
from ..document.mentions import MENTIONS_KEY, find_mentions
from ..document.relations import has_relations
from ..document.storage import get_doc_id, load_relations
from ..errors import DocRelError
from ..evaluation.intervals import f1_interval
from ..evaluation.matching import Matching, Outcome, PairFilter, check_is_gold, match_all
from ..evaluation.protocols import count_pairs, within_sentences
from ..evaluation.scorer import summarise
from ..features.targets import related_pairs
from ..formats.record import Record, as_records, to_doc
from .decoding import best_relations
from .loading import relation_component
from .prediction import Predictor
from .running import relate
from .stages import entity_finders, gives_ids


class Evaluation(NamedTuple):
    scores: dict[str, Any]
    outcomes: list[list[Outcome]]  # for each annotated document


def with_gold_entities(references: Iterable[Doc]) -> list[Doc]:
    """Return copies that have the mentions, but not the relations."""
    docs = [Doc(own.vocab).from_bytes(own.to_bytes(exclude=["user_data"])) for own in references]
    for doc in docs:
        if MENTIONS_KEY not in doc.spans:
            doc.spans[MENTIONS_KEY] = doc.ents
    return docs


def with_entities_of(references: Iterable[Doc], others: Iterable[Doc], nlp: Language) -> list[Doc]:
    """Give each reference's text the mentions of the other documents that have its ID."""
    by_id: dict[str, list[Record]] = defaultdict(list)
    for record in as_records(others):
        by_id[record.id].append(record)
    docs = []
    for number, reference in enumerate(references, start=1):
        name, text = get_doc_id(reference) or str(number), reference.text
        if not by_id[name] or any(record.text.rstrip() != text.rstrip() for record in by_id[name]):
            raise DocRelError(
                f"The entity files lack document {name}, or have another text for it. "
                "Use files made from the same corpus."
            )
        mentions = [mention for record in by_id[name] for mention in record.mentions]
        docs.append(to_doc(Record(name, text, mentions), nlp))
    return docs


def evaluate(
    nlp: Language,
    references: Sequence[Doc],
    inputs: Sequence[Doc] | None,
    *,
    matching: Matching | None = None,
    is_left_out: PairFilter | None = None,
    given_pairs: bool = False,
    progress: Callable[[Iterable[Doc]], Iterable[Doc]] = iter,
) -> Evaluation:
    """Score what the pipeline makes of the entities of the `inputs`, or, without any, of raw text.

    `given_pairs` scores only the choice of a label, for the pairs within a sentence that the
    references say are related. References whose relations are not annotated are skipped.
    """
    predictor = relation_component(nlp).predictor
    reader = predictor.settings.reader
    annotated = [number for number, doc in enumerate(references) if has_relations(doc)]
    golds = [reader.gold(references[number]) for number in annotated]
    if inputs is None and not entity_finders(nlp):
        raise DocRelError(f"The pipeline {nlp.pipe_names} finds no entities. Use gold ones.")
    if not any(gold.relations for gold in golds):
        raise DocRelError("The input has no gold relations to score against. Give annotated data.")
    check_is_gold(golds)
    if inputs is None:
        docs, has_ids = nlp.pipe(gold.content.text for gold in golds), gives_ids(nlp)
    else:
        docs = relate(nlp, (inputs[number] for number in annotated))
        has_ids = any(
            is_linked(m.kb_id) for d in inputs for m in find_mentions(d, reader.spans_key)
        )
    if given_pairs:
        golds = [within_sentences(gold) for gold in golds]
        predicted = _label_given_pairs(predictor, progress(docs), golds)
    else:
        predicted = [load_relations(doc) or [] for doc in progress(docs)]
    matching, outcomes = match_all(golds, predicted, matching, has_ids, is_left_out)
    scores = {"documents": len(golds), **summarise(outcomes, matching)}
    scores["rel_f_interval"] = f1_interval(outcomes)
    n_judged = sum(outcome.predicted is not None for own in outcomes for outcome in own)
    scores["not_counted"] = sum(map(len, predicted)) - n_judged
    if matching == "id":
        scores |= count_pairs(golds, reader, predictor.learned.schema, is_left_out)
    return Evaluation(scores, outcomes)


def _label_given_pairs(
    predictor: Predictor, docs: Iterable[Doc], golds: Sequence[Gold]
) -> list[list[Relation]]:
    instances, given = [], []
    for doc, gold in zip(docs, golds, strict=True):
        instance = predictor.instance(doc)
        given.append(pairs := related_pairs(instance, gold))
        candidates = np.unique(np.concatenate([instance.pairs, pairs]), axis=0)
        instances.append(replace(instance, pairs=candidates))
    calibration, labels = predictor.learned.calibration, predictor.learned.schema.labels
    return [
        best_relations(scored.calibrated(calibration), pairs, labels)
        for scored, pairs in zip(predictor.score_pairs(instances), given, strict=True)
    ]
