"""What a document was not annotated for is neither learned nor scored."""

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_docrel import DocRelError, DocRelWarning, read, set_coverage, write
from spacy_docrel.document.coverage import EVERYTHING, Coverage
from spacy_docrel.document.storage import load_coverage
from spacy_docrel.pipeline.evaluating import evaluate, with_gold_entities

from ..helpers import FIXTURES, SMALL_ENCODER, SMALL_MODELS, marked, pipeline, train, triples

FIRST = "[Ombrafil|Drug] blocks [ABC1|Gene] and causes [fever|Disease]."
SECOND = "[Velotrex|Drug] causes [rash|Disease]."
BOTH = [("Ombrafil", "blocks", "ABC1"), ("Ombrafil", "causes", "fever")]


def two_corpora(nlp, **says):
    """Most documents have only the first label, though they state both."""
    docs = [marked(nlp, FIRST, [(0, "blocks", 1)]) for _ in range(7)]
    for doc in docs:
        set_coverage(doc, **says)
    return [*docs, marked(nlp, FIRST, [(0, "blocks", 1), (0, "causes", 2)])]


@pytest.mark.parametrize(
    ("says", "expected"),
    [({}, BOTH[:1]), ({"labels": ["blocks"]}, BOTH), ({"type_pairs": [("GENE", "drug")]}, BOTH)],
)
def test_what_was_not_looked_for_is_no_negative_example(says, expected):
    nlp = pipeline(model=SMALL_MODELS["fast"])
    train(nlp, two_corpora(nlp, **says), epochs=40)
    assert triples(nlp(marked(nlp, FIRST))) == expected


def test_calibration_leaves_out_what_is_unknown():
    nlp = pipeline(model=SMALL_MODELS["fast"])
    docs = two_corpora(nlp, labels=["blocks"])
    train(nlp, docs, epochs=40).get_pipe("doc_relation").calibrate(docs * 10)
    assert min(own.score for own in nlp(marked(nlp, FIRST))._.relations) > 0.9


def test_only_annotated_sentences_are_scored():
    nlp = pipeline(model=SMALL_MODELS["fast"], max_distance=0)
    text = f"{FIRST} {SECOND}"
    train(nlp, [marked(nlp, text, [(0, "causes", 2), (3, "causes", 4)])], epochs=40)
    gold = [marked(nlp, text, [(3, "causes", 4)])]
    assert evaluate(nlp, gold, with_gold_entities(gold)).scores["rel_p"] == 0.5
    set_coverage(gold[0], spans=[gold[0][6:]])
    scores = evaluate(nlp, gold, with_gold_entities(gold)).scores
    assert (scores["rel_f"], scores["not_counted"]) == (1, 1)
    assert load_coverage(nlp(gold[0])) == EVERYTHING


@pytest.mark.parametrize("is_said", [False, True])
def test_the_ner_learns_a_type_that_most_documents_do_not_mark(is_said):
    nlp = spacy.blank("en")
    model = {"@architectures": "spacy_docrel.SpanFinder.v1", "encoder": SMALL_ENCODER}
    nlp.add_pipe("word_ner", config={"model": model})
    docs = [marked(nlp, "[Velotrex|Drug] causes rash.") for _ in range(7)]
    for doc in docs if is_said else ():
        set_coverage(doc, entity_labels=["Drug"])
    train(nlp, [*docs, marked(nlp, SECOND)], epochs=60)
    assert [span.text for span in nlp(docs[0].text).ents] == ["Velotrex", *["rash"] * is_said]


def test_a_label_is_given_only_to_types_that_it_was_seen_with():
    nlp = pipeline(model=SMALL_MODELS["fast"], threshold=0.0)
    train(nlp, two_corpora(nlp), epochs=0)
    assert triples(nlp(marked(nlp, FIRST))) == BOTH


def test_convert_marks_a_corpus_by_what_it_has(docrel, blank):
    write([marked(blank, FIRST, [(0, "blocks", 1)]), marked(blank, SECOND, [])], "corpus.xml")
    docrel("convert", "corpus.xml", "-o", "part.spacy", "--partial", "--rename", "Drug=Chemical")
    docrel("convert", "part.spacy", "-o", "train.spacy", "--rename", "blocks=inhibits")
    for doc in read("train.spacy", blank):
        labels, type_pairs, entity_labels, places, _ = load_coverage(doc)
        assert ([*labels], [*map(tuple, type_pairs)]) == (["inhibits"], [("Chemical", "Gene")])
        assert (sorted(entity_labels), places) == (["Chemical", "Disease", "Gene"], None)
    assert ".spacy" in docrel("convert", "corpus.xml", "-o", "a.xml", "--partial", status=1)
    with pytest.warns(DocRelWarning, match="annotated in part"):
        write(read("train.spacy", blank), "again.xml")


def test_a_stored_doc_keeps_its_coverage(blank):
    (doc,) = read(FIXTURES / "v1" / "partial.spacy", blank)
    stored = [np.array(part).tolist() for part in load_coverage(doc)]
    assert stored == [["blocks"], [["Drug", "Gene"]], ["Drug", "Gene"], [[0, 20]], None]


@pytest.mark.parametrize("says", [{"labels": "blocks"}, {"type_pairs": ("Drug", "Gene")}])
def test_one_value_in_place_of_a_list_is_refused(blank, says):
    with pytest.raises(DocRelError, match="a list"):
        set_coverage(marked(blank, FIRST), **says)


offsets = st.lists(st.tuples(st.integers(0, 20), st.integers(1, 9)).map(lambda o: (o[0], sum(o))))


@given(offsets, offsets)
def test_a_span_is_known_if_one_annotated_place_holds_it(places, spans):
    expected = [[any(a <= start and end <= b for a, b in places)] for start, end in spans]
    assert Coverage(places=places).has_spans(np.array(spans), ["Drug"]).tolist() == expected
