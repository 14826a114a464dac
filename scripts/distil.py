"""Distil several CDR models into one, on the abstracts of ChemDisGene.

The student learns the teachers' mean score for each pair there, moved towards what the CTD
database says of that pair. It meets CDR itself only when it is fine-tuned.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from spacy.language import Language
from spacy.tokens import Doc

from spacy_docrel.document.mentions import MENTIONS_KEY
from spacy_docrel.document.storage import load_relations, store_relations
from spacy_docrel.pipeline.calibration import logit, sigmoid
from spacy_docrel.pipeline.evaluating import with_gold_entities
from spacy_docrel.pipeline.loading import load_pipeline, relation_component

from .command import run
from .corpora import find_corpus, read_sources
from .subsets import without_copies
from .training import INITIALIZE, train_for

# Added to the teachers' logit, by the pair's label in CTD.
_SHIFTS = {"CID": 2.7, "treats": -3.3}
_UNLISTED_SHIFT = -0.3
_LOWEST_SCORE = 0.002


def main(
    output: Path,
    teachers: list[str],
    steps: Annotated[int, typer.Option(help="Chosen on dev.")],
    extra: Annotated[Path, typer.Option(help="A file of more documents to train on.")],
    gpu_id: int = -1,
) -> None:
    cdr = find_corpus("cdr")
    dev = cdr.read("dev")
    abstracts = without_copies(find_corpus("distant").read("train"), dev + cdr.read("test"))
    labelled = label_softly(abstracts, [load_pipeline(name, threshold=0) for name in teachers])
    overrides = {
        "components.doc_relation.soft_targets": True,
        "components.doc_relation.model.encoder.adversarial": 0.0,
        f"{INITIALIZE}.dev": None,
    }
    docs = labelled + read_sources([extra])
    train_for(steps, "document_graph", overrides, docs, dev, output, gpu_id)


def label_softly(references: Sequence[Doc], teachers: Sequence[Language]) -> list[Doc]:
    """Return the documents that have candidates, with only the entities that the teachers know."""
    component = relation_component(teachers[0])
    reader, types = component.predictor.settings.reader, component.learned.schema.entity_types
    docs = with_gold_entities(references)
    for doc in docs:
        doc.spans[MENTIONS_KEY] = [s for s in doc.spans[MENTIONS_KEY] if s.label_.lower() in types]
    opinions = [[load_relations(doc) or [] for doc in nlp.pipe(docs)] for nlp in teachers]
    for doc, reference, *relations in zip(docs, references, *opinions, strict=True):
        gold = reader.gold(reference)
        shifts = {fact[::2]: _SHIFTS[fact[1]] for fact in sorted(gold.facts, key=str)}
        logits = logit(np.array([[relation.score for relation in own] for own in relations])).mean(
            axis=0
        )
        logits += [
            shifts.get(gold.fact(relation)[::2], _UNLISTED_SHIFT) for relation in relations[0]
        ]
        scored = zip(relations[0], sigmoid(logits).tolist(), strict=True)
        store_relations(
            doc, [k._replace(score=score) for k, score in scored if score > _LOWEST_SCORE]
        )
    return [doc for doc, relations in zip(docs, opinions[0], strict=True) if relations]


if __name__ == "__main__":
    run(main)
