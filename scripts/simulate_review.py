"""Review predictions as a reader would who knows the gold relations, and adds none."""

from collections import defaultdict
from dataclasses import replace
from itertools import chain, zip_longest
from pathlib import Path

import spacy

from spacy_docrel import read, write
from spacy_docrel.document.annotation import Relation
from spacy_docrel.document.coverage import Coverage
from spacy_docrel.document.reader import DocReader
from spacy_docrel.formats.record import as_docs, as_records

from .command import run


def main(predicted: Path, gold: Path, output: Path, n_verdicts: int = 200) -> None:
    nlp = spacy.blank("en")
    records = list(as_records(read(predicted, nlp)))
    golds = {doc.text: DocReader().gold(doc) for doc in read(gold, nlp)}
    # The order of the page: the least sure first, with the labels taking turns.
    by_label = defaultdict(list)
    every = ((n, own) for n, record in enumerate(records) for own in record.relations or ())
    for number, own in sorted(every, key=lambda item: abs((item[1].score or 0) - 0.5)):
        by_label[own.label].append((number, own))
    judged: dict[int, list[Relation]] = defaultdict(list)
    for number, own in [*filter(None, chain(*zip_longest(*by_label.values())))][:n_verdicts]:
        judged[number].append(own._replace(score=None))
    reviewed = []
    for number, relations in judged.items():
        truth = golds[records[number].text]
        accepted = [own for own in relations if truth.fact(own) in truth.facts]
        verdicts = [(own.head.mentions[0], own.tail.mentions[0], None) for own in relations]
        coverage = Coverage(verdicts=verdicts)
        reviewed.append(replace(records[number], relations=accepted, coverage=coverage))
    write(as_docs(reviewed, nlp), output)


if __name__ == "__main__":
    run(main)
