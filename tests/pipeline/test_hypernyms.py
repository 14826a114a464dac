"""Preferring the most specific disease."""

import pytest
import spacy

from spacy_docrel import DocRelError

from ..helpers import marked

KIDNEYS = (
    "[Gentamicin|Chemical|D005839] caused [kidney disease|Disease|{broad}] in the form of "
    "[acute kidney injury|Disease|D058186], and also [vertigo|Disease|D014717]."
)


def cdr(**settings):
    nlp = spacy.blank("en")
    nlp.add_pipe("doc_relation", config={"pretrained": "cdr", "threshold": 0.0, **settings})
    return nlp


def by_tail(nlp, broad):
    doc = nlp(marked(nlp, KIDNEYS.format(broad=broad)))
    return [
        own.score for own in sorted(doc._.relations, key=lambda own: own.tail.mentions[0].start)
    ]


def test_only_a_disease_with_a_related_descendant_loses_score(tmp_path):
    nlp = cdr()
    broad, *others = by_tail(cdr(hypernym_penalty=0.0), "D007674")
    lowered, *kept = by_tail(nlp, "D007674")
    assert lowered < broad - 0.1
    assert kept == pytest.approx(others)
    assert by_tail(nlp, "MESH:D007674")[0] == pytest.approx(lowered)
    assert by_tail(nlp, "local:D007674")[0] == pytest.approx(broad)
    nlp.to_disk(tmp_path)
    assert by_tail(spacy.load(tmp_path), "D007674")[0] == pytest.approx(lowered)


def test_a_negative_penalty_is_refused():
    with pytest.raises(DocRelError, match="0 or more"):
        cdr(hypernym_penalty=-1.0)
