"""Score the descriptions of assets/descriptions, with gold entities."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from spacy.language import Language
from spacy.tokens import Doc

from spacy_docrel import get_relations, load, read, set_relations
from spacy_docrel.formats import Report
from spacy_docrel.pipeline import evaluating
from spacy_docrel.pipeline.loading import relation_component

from .command import run


def with_described_labels(nlp: Language, corpus: Path, first: int | None) -> Sequence[Doc]:
    docs = list(read(corpus, nlp, report=Report()))[:first]
    labels = relation_component(nlp).labels
    for doc in docs:
        set_relations(doc, [own for own in get_relations(doc) if own.label in labels])
    return docs


def main(
    description: Path,
    corpus: Path,
    first: Annotated[int | None, typer.Option(help="Score only so many documents.")] = None,
) -> None:
    nlp = load(description)
    docs = with_described_labels(nlp, corpus, first)
    scores, _ = evaluating.evaluate(nlp, docs, evaluating.with_gold_entities(docs))
    print(*(f"{key.upper()} {100 * scores[f'rel_{key}']:.1f}" for key in "prf"))


if __name__ == "__main__":
    run(main)
