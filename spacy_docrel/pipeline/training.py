"""From annotated examples to what `doc_relation` learns from: its schema, instances and targets."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from ..architectures.entailment import description_of
from ..architectures.shim import shim_of
from ..document.mentions import has_mentions
from ..document.relations import has_relations
from ..document.storage import load_mention_scores
from ..errors import DocRelError, DocRelWarning
from ..features.instances import Instance
from ..features.passages import windows
from ..features.schema import Sample, Schema, learn_schema
from ..features.targets import known_targets
from .calibration import Calibration, fit_calibration
from .prediction import Predictor, Scored
from .settings import Settings


def schema_of(examples: Iterable[Example], settings: Settings) -> Schema:
    reader = settings.reader
    annotated = (example.reference for example in examples if has_relations(example.reference))
    samples = (Sample.of(reader.gold(doc), reader) for doc in annotated)
    schema = learn_schema(samples, settings.max_distance)
    if not schema.labels:
        raise DocRelError(
            "The training data has no relations between mentioned entities. Make it with "
            "`docrel convert`, or set `doc._.relations` and save with "
            "`DocBin(store_user_data=True)`. Leave the corpus's `max_length` at 0: "
            "splitting a document discards its relations."
        )
    return schema


def training_instance(example: Example, predictor: Predictor) -> Instance:
    settings = predictor.settings
    if not settings.use_gold_ents and not has_mentions(example.predicted, settings.spans_key):
        raise DocRelError(
            "doc_relation trains on predicted entities, but nothing predicted any. Add the "
            "component that finds them to `annotating_components`, or set `use_gold_ents`."
        )
    annotated = example.reference if settings.use_gold_ents else None
    instance = predictor.instance(example.predicted, annotated)
    if shim_of(predictor.model).max_sentences is None:
        reach = int(predictor.learned.schema.reach.max(initial=0))
        instance.passages = windows(len(instance.sentence_lengths), reach)
    if has_relations(example.reference):
        is_described = description_of(predictor.model)
        return _only_known(instance, example, predictor) if is_described else instance
    warnings.warn(
        "Some training documents have no relation annotation, and teach nothing. If they "
        "have no relations, say so with `doc._.relations = []`.",
        DocRelWarning,
        stacklevel=2,
    )
    return replace(instance, pairs=instance.pairs[:0])


def _only_known(instance: Instance, example: Example, predictor: Predictor) -> Instance:
    """Entailment scores each pair on its own, and slowly."""
    is_known = ~np.isnan(training_targets(example, instance, predictor)).all(axis=1)
    return replace(instance, pairs=instance.pairs[is_known])


def training_targets(example: Example, instance: Instance, predictor: Predictor) -> np.ndarray:
    gold, labels = (
        predictor.settings.reader.gold(example.reference),
        predictor.learned.schema.labels,
    )
    is_new = any(relation.label not in labels for relation in gold.relations)
    if is_new and (new := {label for _, label, _ in gold.related(instance.entities)} - {*labels}):
        raise DocRelError(
            f"The training data has labels that the component does not know: {sorted(new)}. "
            "Initialize it on all of the data, or call `add_label`."
        )
    return known_targets(instance, gold, labels, soft=predictor.settings.soft_targets)


def calibration_on(docs: Mapping[Doc, Doc], predictor: Predictor) -> Calibration:
    """Fit the scores and the threshold. `docs` maps each annotated Doc to the one to score."""
    results = predictor.score_pairs([predictor.instance(doc) for doc in docs.values()])
    reader, labels = predictor.settings.reader, predictor.learned.schema.labels
    golds = [*map(reader.gold, docs)]
    targets = [
        known_targets(scored.instance, gold, labels)
        for gold, scored in zip(golds, results, strict=True)
    ]
    # Relations between entities that were not found count as missed.
    is_raw = any(doc is not own for doc, own in docs.items())
    n_gold = sum(len(gold.facts) for gold in golds) if is_raw else None
    return calibration_for(results, targets, predictor, n_gold)


def calibration_for(
    results: Sequence[Scored],
    targets: Sequence[np.ndarray],
    predictor: Predictor,
    n_gold: int | None = None,
) -> Calibration:
    truth = np.concatenate(targets)
    calibration = fit_calibration(
        np.concatenate([scored.weighed_scores for scored in results]),
        truth,
        np.concatenate([scored.is_possible for scored in results]) & ~np.isnan(truth),
        exclusive=predictor.settings.exclusive,
        n_gold=n_gold,
    )
    docs = (scored.instance.doc for scored in results if scored.instance.doc is not None)
    return replace(calibration, weighs_mentions=any(map(load_mention_scores, docs)))
