"""Counts that others have published. These tests need DOCREL_DATA."""

from collections import Counter

import pytest
import smart_open
import spacy

from scripts.corpora import MESH_TREE, PUBLIC
from scripts.sources import fetch
from scripts.subsets import unseen
from spacy_docrel import read, write
from spacy_docrel.evaluation.mesh import HypernymFilter
from spacy_docrel.formats import Report
from spacy_docrel.pipeline.evaluating import evaluate, with_gold_entities

from ..helpers import SMALL_MODELS, train, triples


def test_cdr_counts(data, trained):
    docs = PUBLIC["cdr"].read("test")
    result = evaluate(
        trained, docs, with_gold_entities(docs), is_left_out=HypernymFilter(fetch(MESH_TREE))
    ).scores
    assert (result["pairs"], result["pairs_left_out"], result["rel_gold"]) == (5405, 201, 1066)
    # Sentence splitters differ a little.
    assert result["rel_intra_gold"] == pytest.approx(747, abs=3)


@pytest.mark.parametrize(
    ("name", "links", "across", "repeats"),
    [("wlp", 9271, 30, 24), ("wnut", 16378, 0, 0), ("mstg", 17677, 3447, 16)],
)
def test_protocol_counts(data, name, links, across, repeats):
    training, docs = PUBLIC[name].read("train"), PUBLIC[name].read("test")
    nlp = spacy.blank("en")
    nlp.add_pipe(
        "doc_relation",
        config={
            "model": SMALL_MODELS["fast"],
            "grouping": "mention",
            "segmentation": "lines",
            "max_distance": 1,
        },
    )
    result = evaluate(train(nlp, training[:5], epochs=0), docs, with_gold_entities(docs)).scores
    assert (result["rel_gold"], result["rel_inter_gold"]) == (links, across)
    assert len(docs) - len(unseen(docs, training)) == repeats


@pytest.mark.parametrize("corpus", ["wlp", "wnut", "mstg"])
def test_every_brat_file_round_trips(data, blank, tmp_path, corpus):
    docs = list(read(data / corpus, blank, report=Report()))
    write(docs, tmp_path / "out", report=Report())
    again = list(read(tmp_path / "out", blank, report=Report()))
    assert len(docs) == len(list((data / corpus).rglob("*.ann")))
    assert Counter((d.text, *triples(d)) for d in again) == Counter(
        (d.text, *triples(d)) for d in docs
    )


@pytest.mark.parametrize("name", ["cdr/CDR_TestSet.PubTator.txt.gz", "biored/Dev.PubTator"])
def test_pubtator_files_round_trip(data, blank, tmp_path, name):
    write(read(data / name, blank), tmp_path / "out.pubtator")
    with smart_open.open(data / name, encoding="utf-8") as original:
        expected = set(original.read().splitlines())
    assert set((tmp_path / "out.pubtator").read_text().splitlines()) == expected
