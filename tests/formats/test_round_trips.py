"""Through any two formats, a document keeps what both can hold. The rest is reported."""

import tempfile
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_docrel import read, write
from spacy_docrel.document.annotation import Entity, Mention, Relation
from spacy_docrel.formats import Report
from spacy_docrel.formats.record import Record, from_doc, to_doc

FORMATS = {
    "out.spacy": None,
    "out.pubtator": None,
    "brat": None,
    "out.xml": None,
    "out.bioc.json": None,
    "out.jsonl": "prodigy",
    "out.json": "label-studio",
}
# What a format cannot hold, as the word by which the report says so.
LOSSES = {"out.pubtator": {"metadata", "annotated", "evidence"}, "brat": {"metadata", "annotated"}}
TEXT = "aa bé 😀 dd\nee ff"
WORDS = [(0, 2), (3, 5), (8, 10), (11, 13), (14, 16)]
CONCEPTS = [("Drug", "MESH:D1"), ("Drug", "D2"), ("Gene", "77"), ("Sign", "HP:3")]


@st.composite
def records(draw):
    named = st.tuples(st.sampled_from(WORDS), st.sampled_from(CONCEPTS))
    mentions = sorted(
        Mention(*at, *own) for at, own in draw(st.sets(named, min_size=1, max_size=6))
    )
    entities = st.sampled_from(
        [
            Entity(kb_id, label, places, True)
            for label, kb_id in CONCEPTS
            if (places := tuple(own[:2] for own in mentions if own.kb_id == kb_id))
        ]
    )
    triples = sorted(
        draw(st.sets(st.tuples(entities, st.sampled_from("RS"), entities), max_size=4))
    )
    scores = st.sampled_from([0.25, 1.0]) if draw(st.booleans()) else st.none()
    evidence = st.sampled_from([(), ((0, 10),), ((0, 10), (11, 16))])
    relations = [Relation(*own, draw(scores), draw(evidence)) for own in triples]
    keys, values = st.sampled_from(["year", "My column"]), st.sampled_from(["2019", "<é> & b"])
    metadata = draw(st.dictionaries(keys, values))
    return Record(
        "doc", TEXT, mentions, draw(st.sampled_from([relations, None])), metadata=metadata
    )


def aspects(record):
    relations = sorted(record.relations or (), key=lambda own: own[:3])
    return {
        "text": (record.id, record.text),
        "mentions": sorted(mention[:4] for mention in record.mentions),
        "relations": [relation[:4] for relation in relations],
        "evidence": [relation.evidence for relation in relations],
        "annotated": record.relations is not None,
        "metadata": record.metadata,
    }


@pytest.mark.parametrize(("first", "second"), list(product(FORMATS, repeat=2)))
@settings(max_examples=5)
@given(record=records())
def test_every_pair_of_formats(blank, first, second, record):
    doc, report = to_doc(record, blank), Report()
    for name in (first, second):
        with tempfile.TemporaryDirectory() as folder:
            write([doc], Path(folder, name), format=FORMATS[name], report=report)
            (doc,) = read(Path(folder, name), blank, report=Report())
    before, after = aspects(record), aspects(from_doc(doc))
    lost = {aspect for aspect in before if before[aspect] != after[aspect]}
    assert lost <= {*LOSSES.get(first, ()), *LOSSES.get(second, ())}, (before, after)
    assert all(aspect in " ".join(report.notes) for aspect in lost)
