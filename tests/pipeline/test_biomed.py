"""What `biomed` and `cdr` make of raw text."""

import weakref

import numpy as np
import pytest
import spacy
from spacy.training import Example

import spacy_docrel
from scripts.agreement import WAYS
from spacy_docrel.architectures import shared_bilstm
from spacy_docrel.nn.encoders.shared_encoder import SharedEncoder
from spacy_docrel.pipeline.evaluating import evaluate, with_gold_entities

from ..helpers import CASES, marked, scores, triples

ABSTRACT = (
    "Vemurafenib inhibits BRAF and is an effective first-line treatment for melanoma. "
    "In mice, doxorubicin-induced heart failure was confirmed at the study's end."
)


@pytest.fixture(scope="module")
def biomed():
    return spacy_docrel.load("biomed")


@pytest.fixture(scope="module")
def cdr():
    return spacy_docrel.load("cdr")


def facts(doc):
    return {(own.head.id, own.label, own.tail.id) for own in doc._.relations}


def test_relations_read_as_sentences(biomed):
    assert set(triples(biomed(ABSTRACT))) >= {
        ("Vemurafenib", "negative_correlate", "BRAF"),
        ("Vemurafenib", "treat", "melanoma"),
        ("doxorubicin", "cause", "heart failure"),
    }


def test_each_type_gets_the_ids_of_its_vocabulary(biomed):
    doc = biomed("Cisplatin killed HeLa cells. Patients with melanoma had the BRAF V600E mutation.")
    assert [(span.label_, span.kb_id_) for span in doc.ents] == [
        ("Chemical", "MESH:D002945"),
        ("CellLine", "CVCL_0030"),
        ("Species", "9606"),
        ("Disease", "MESH:D008545"),
        ("Gene", "673"),
        ("Variant", "rs113488022"),
    ]


@pytest.mark.parametrize("way", WAYS)
def test_the_way_of_typing_changes_nothing(biomed, way):
    assert facts(biomed(WAYS[way](ABSTRACT))) == facts(biomed(ABSTRACT)) != set()


@pytest.mark.parametrize(
    ("name", "disease"),
    [*((name, "D051437") for name in ("wrapped", "nbsp", "41-sentences")), ("u2010", "D003693")],
)
def test_pasted_and_long_texts_keep_their_relation(cdr, name, disease):
    text = (CASES / "text" / f"{name}.txt").read_text("utf-8")
    doc = cdr(text)
    assert doc.text == text and all(span.text == span.text.strip() for span in doc.ents)
    assert [own.tail.id for own in doc._.relations] == [disease]


def test_a_treatment_or_a_denial_is_no_side_effect(cdr):
    texts = ["Asthma was treated with salbutamol.", "Aspirin did not cause bleeding."]
    assert [triples(doc) for doc in cdr.pipe(texts)] == [[], []]


@pytest.mark.parametrize(
    ("path", "expected"), [("text/wrong-mesh.txt", "D010523"), ("ids/unlinked.txt", "D020275")]
)
def test_a_name_gets_its_own_concept_or_a_broader_one(cdr, path, expected):
    (relation,) = cdr((CASES / path).read_text("utf-8"))._.relations
    assert relation.tail.id == expected


def test_the_encoder_reads_a_text_once_and_that_changes_no_score(biomed, monkeypatch):
    passes, forward = [], SharedEncoder.forward
    monkeypatch.setattr(SharedEncoder, "forward", lambda *a: passes.append(1) or forward(*a))
    doc = biomed(ABSTRACT)
    assert len(passes) == 1
    shared = scores([doc])
    assert scores([biomed.get_pipe("doc_relation")(doc)]) == pytest.approx(shared, abs=1e-4)
    assert len(passes) == 2


def test_a_sentence_that_no_relation_takes_does_not_stay_in_memory(biomed, monkeypatch):
    monkeypatch.setattr(shared_bilstm, "_MAX_WAITING_WORDS", 100)
    outputs, forward = [], SharedEncoder.forward

    def watched(*arguments):
        outputs.append(weakref.ref((words := forward(*arguments)).untyped_storage()))
        return words

    monkeypatch.setattr(SharedEncoder, "forward", watched)
    for number in range(10):
        list(biomed.pipe([ABSTRACT, f"Page {number}"]))
    assert 0 < sum(own() is not None for own in outputs) <= 3


def test_the_relations_read_again_only_the_sentences_that_were_taken(biomed, monkeypatch):
    other = ABSTRACT.replace("doxorubicin", "cisplatin")
    expected = scores([biomed(other)])
    first, second = biomed.pipe([ABSTRACT, other], disable=["doc_relation"])
    read, forward = [], SharedEncoder.forward
    monkeypatch.setattr(SharedEncoder, "forward", lambda *a: read.append(a[-1]) or forward(*a))
    relations = biomed.get_pipe("doc_relation")
    relations(first)
    assert scores([relations(second)]) == pytest.approx(expected, abs=1e-4)
    assert [len(layout.sentence_lengths) for layout in read] == [1]


@pytest.mark.parametrize(
    "types", [("ChemicalEntity", "DiseaseOrPhenotypicFeature"), ("CHEMICAL", "DISEASE")]
)
def test_given_entities_may_have_other_tools_type_names_and_are_scored_as_biored(biomed, types):
    markup = "[Metformin|{}|D008687] is an effective treatment for [diabetes|{}|D003920]."
    gold = [marked(biomed, markup.format(*types), [(0, "Negative_Correlation", 1)])]
    assert evaluate(biomed, gold, with_gold_entities(gold)).scores["rel_f"] == 1


def test_the_linker_follows_any_ner_splits_composites_and_keeps_ids():
    nlp = spacy.blank("en")
    nlp.add_pipe("concept_linker")
    markup = "[breast and ovarian cancer|DISEASE], [aspirin|Chemical|Q1], [Paris|GPE]"
    assert [span.kb_id_ for span in nlp(marked(nlp, markup)).ents] == [
        "MESH:D001943|MESH:D010051",
        "Q1",
        "",
    ]


@pytest.mark.parametrize("gap", [0, 2, 4])
def test_a_pair_that_meets_only_across_a_cut_can_be_predicted_and_trained(gap):
    nlp, filler = spacy_docrel.load("cdr", exclude=("ner", "linker")), "It was late. "
    first = f"{filler * 3}She took [zinc|Chemical]. {filler * (gap // 2)}"
    second = f"{filler * (gap - gap // 2)}She had [pain|Disease]. {filler * 3}"
    doc = marked(nlp, f"{first.strip()}\n{second}\n{filler * 40}", [])
    example = Example(nlp.make_doc(doc.text), doc.copy())
    assert np.isfinite(nlp.get_pipe("doc_relation").update([example])["doc_relation"])
    assert all(own.evidence for own in nlp(doc)._.relations)
