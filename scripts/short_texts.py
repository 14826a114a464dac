"""Make single sentences to train on beside CDR's abstracts.

Every abstract of CDR reports a side effect. From those alone, a model learns that the only
chemical and the only disease of a text are related, whatever the text says.
"""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import spacy
from spacy.tokens import Doc

from spacy_docrel import write
from spacy_docrel.document.annotation import Mention, Relation
from spacy_docrel.document.content import Content
from spacy_docrel.formats.record import Record, from_doc, to_doc

from .command import run
from .corpora import find_corpus
from .subsets import without_copies

_OF_EACH_KIND = 250
_SAMPLING_STEP = 3
_MAX_CHARACTERS = 220
# The first that matches between the two mentions is applied.
_NEGATIONS = [
    (r"\b(is|are|was|were|has|have|can|may) (?!not\b)(?=\w+ed\b|been\b|be\b|cause\b)", r"\1 not "),
    (r"(?<= )(caus|induc|produc|increas|provok|experienc)e[ds]\b(?! by)", r"did not \1e"),
    (r"(?<= )(develop|elicit|result)(?:ed|s)\b", r"did not \1"),
]
# The wordings that a model of abstracts most often takes for a side effect.
_CUES = re.compile(r"\b(?:treated with|[Nn]o|[Nn]either|[Nn]one)\b")
# Only at the start of a sentence does this give a sentence.
_NEGATED_TITLE = (r"^-induced $", " did not induce ")


def main(output: Path, sample: Path) -> None:
    """`sample` gets a part of them, few enough not to outweigh the abstracts."""
    cdr = find_corpus("cdr")
    distant = without_copies(
        find_corpus("distant").read("train"), cdr.read("dev") + cdr.read("test")
    )
    from_cdr, from_distant = list(sentences(cdr.read("train"))), list(sentences(distant))
    related = [record for record in from_cdr + from_distant if _labels(record) == {"CID"}]
    treatments = [record for record in from_distant if _labels(record) == {"treats"}]
    unrelated = [record for record in from_cdr if not record.relations]
    cued = [r for r in from_cdr + from_distant if "CID" not in _labels(r) and _CUES.search(r.text)]
    negatives = [[*filter(None, map(negated, related))], treatments, unrelated, cued]
    rng, nlp = random.Random(0), spacy.blank("en")
    records = rng.sample(related, 2 * _OF_EACH_KIND) + [
        replace(record, relations=[])
        for kind in negatives
        for record in rng.sample(kind, min(len(kind), _OF_EACH_KIND))
    ]
    docs = [to_doc(record, nlp) for record in records]
    write(docs, output)
    write(docs[::_SAMPLING_STEP], sample)


def sentences(docs: Sequence[Doc]) -> Iterator[Record]:
    """Yield those with one chemical and one disease, and the document's relation between them."""
    for doc in docs:
        whole = from_doc(doc)
        labels = {
            (relation.head.id, relation.tail.id): relation.label
            for relation in whole.relations or ()
        }
        for start, end in whole.content().sentences.offsets:
            mentions = [
                _moved(mention, -start)
                for mention in whole.mentions
                if start <= mention.start < end and mention.label in ("Chemical", "Disease")
            ]
            text = whole.text[start:end]
            entities = sorted(Content(text, mentions).entities("entity"), key=lambda g: g.label)
            if [g.label for g in entities] == ["Chemical", "Disease"] and len(
                text
            ) < _MAX_CHARACTERS:
                label = labels.get((entities[0].id, entities[1].id))
                relations = [Relation(entities[0], label, entities[1])] if label else []
                yield Record(whole.id, text, mentions, relations)


def negated(record: Record) -> Record | None:
    if len(record.mentions) != 2:
        return None
    first, second = record.mentions
    between = record.text[first.end : second.start]
    for pattern, replacement in _NEGATIONS if first.start else [*_NEGATIONS, _NEGATED_TITLE]:
        changed, count = re.subn(pattern, replacement, between, count=1)
        if count:
            text = record.text[: first.end] + changed + record.text[second.start :]
            return Record(record.id, text, [first, _moved(second, len(changed) - len(between))])
    return None


def _moved(mention: Mention, by: int) -> Mention:
    return mention._replace(start=mention.start + by, end=mention.end + by)


def _labels(record: Record) -> set[str]:
    return {relation.label for relation in record.relations or ()}


if __name__ == "__main__":
    run(main)
