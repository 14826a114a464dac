"""What users stored with an earlier format must open whole. Never regenerate these fixtures."""

import json
import shutil

import pytest
import spacy

from spacy_docrel import read, write
from spacy_docrel.document.storage import store_prediction

from ..helpers import FIXTURES

V1, V2, V3, V4 = (FIXTURES / name for name in ("v1", "v2", "v3", "v4"))


def described(docs):
    return [
        [
            r.head.id,
            r.head.text,
            r.label,
            r.tail.id,
            r.tail.text,
            [s.text for s in r.evidence],
            r.is_cross_sentence,
            pytest.approx(r.score, abs=1e-4),
        ]
        for doc in docs
        for r in doc._.relations
    ]


@pytest.mark.parametrize("name", ["graph", "fast", "context_aware", "gp_gnn"])
def test_a_stored_pipeline_predicts_what_it_did(name, tmp_path):
    shutil.unpack_archive(V1 / "pipelines.zip", tmp_path)
    nlp = spacy.load(tmp_path / name)
    expected = json.loads((V1 / "predictions.json").read_text())[name]
    assert described(nlp.pipe(read(V1 / "gold.spacy", nlp))) == expected != []


@pytest.mark.parametrize("name", ["trained", "pretrained"])
def test_a_stored_pipeline_of_format_2_keeps_its_entities_ids_and_calibration(name, tmp_path):
    shutil.unpack_archive(V2 / "pipelines.zip", tmp_path)
    nlp = spacy.load(tmp_path / name)
    stored = json.loads((V2 / "predictions.json").read_text())
    assert nlp.get_pipe("doc_relation").threshold == stored["threshold"]
    assert described([nlp(stored["text"])]) == stored["relations"] != []


def test_a_stored_pipeline_of_format_3_keeps_its_ner_linker_and_shared_encoder(tmp_path):
    shutil.unpack_archive(V3 / "pipeline.zip", tmp_path)
    stored = json.loads((V3 / "predictions.json").read_text())
    doc = spacy.load(tmp_path)(stored["text"])
    assert [[span.text, span.label_, span.kb_id_] for span in doc.ents] == stored["ents"]
    assert described([doc]) == stored["relations"] != []


def test_a_stored_pipeline_of_format_4_keeps_its_calibration_for_found_mentions(tmp_path):
    # Of a pipeline's files, only this one differs between the two formats.
    shutil.unpack_archive(V3 / "pipeline.zip", tmp_path)
    shutil.copy(V4 / "cfg", tmp_path / "doc_relation")
    nlp, stored = spacy.load(tmp_path), json.loads((V4 / "predictions.json").read_text())
    assert nlp.get_pipe("doc_relation").calibration.weighs_mentions
    assert described([nlp(stored["text"])]) == stored["relations"] != []


def test_stored_predictions_open_whole(blank):
    expected = json.loads((V1 / "predictions.json").read_text())["graph"]
    assert described(read(V1 / "predicted.spacy", blank)) == expected


def test_stored_annotations_open_whole(blank, tmp_path):
    abstract, protocol = read(V1 / "gold.spacy", blank)
    write([abstract], tmp_path / "abstract.pubtator")
    write([protocol], tmp_path / "brat")
    assert (tmp_path / "abstract.pubtator").read_text() == (V1 / "abstract.pubtator").read_text()
    assert (tmp_path / "brat" / "protocol.ann").read_text() == (V1 / "protocol.ann").read_text()


def test_stored_predictions_keep_the_components_that_made_them(blank):
    (doc,) = read(FIXTURES / "v1" / "two-components.spacy", blank)
    assert [(r.label, r.score) for r in doc._.relations] == [("causes", 0.75), ("eases", 0.25)]
    store_prediction(doc, [], "first")
    assert [relation.label for relation in doc._.relations] == ["eases"]
