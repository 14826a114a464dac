import json
import subprocess
import sys

import pytest
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_docrel import (
    DocRelError,
    Entity,
    Relation,
    get_doc_id,
    has_relations,
    set_doc_id,
    to_records,
)
from spacy_docrel.document.mentions import find_mentions

from ..helpers import marked, triples

TEXT = "[Aspirin|Drug|D1] was started. Later she had [renal failure|Disease|D2]."


def described(doc):
    return [
        (
            r.head.id,
            r.head.label,
            [m.text for m in r.head.mentions],
            r.label,
            r.tail.text,
            r.score,
            [s.text for s in r.evidence],
            r.is_cross_sentence,
        )
        for r in doc._.relations
    ]


@pytest.fixture
def doc(blank):
    doc = marked(blank, TEXT)
    head, tail = (Entity(e.kb_id_, e.label_, (e,), linked=True) for e in doc.ents)
    doc._.relations = [Relation(head, "causes", tail, 0.75, (doc[:4],))]
    return doc


@pytest.mark.parametrize(
    "copy",
    [
        Doc.copy,
        lambda doc: Doc(Vocab()).from_json(json.loads(json.dumps(doc.to_json(["relations"])))),
        lambda doc: Doc(Vocab()).from_bytes(doc.to_bytes()),
        lambda doc: next(
            DocBin()
            .from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes())
            .get_docs(Vocab())
        ),
    ],
)
def test_relations_survive(doc, copy):
    expected = [
        ("D1", "Drug", ["Aspirin"], "causes", "renal failure", 0.75, ["Aspirin was started."], True)
    ]
    assert described(copy(doc)) == described(doc) == expected


def test_a_doc_can_be_named(doc):
    assert get_doc_id(doc) is None
    set_doc_id(doc, "PMC1")
    assert get_doc_id(doc.copy()) == to_records([doc])[0]["doc_id"] == "PMC1"


def test_changing_a_copy_leaves_the_original(doc):
    doc.copy()._.relations = []
    assert len(doc._.relations) == 1


def test_no_relations_is_not_the_same_as_not_annotated(blank):
    assert not has_relations(marked(blank, TEXT))
    assert has_relations(marked(blank, TEXT, []))


def test_retokenizing_moves_neither_relations_nor_mentions(doc):
    doc.spans["mentions"] = doc.ents
    before = find_mentions(doc)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[1:3])
    assert triples(doc) == [("Aspirin", "causes", "renal failure")]
    assert find_mentions(doc) == before


def test_a_slice_does_not_take_over_offsets_that_no_longer_fit(doc):
    with pytest.raises(DocRelError, match="different text"):
        triples(doc[4:].as_doc(copy_user_data=True))


def test_spans_of_another_text_are_refused(doc, blank):
    with pytest.raises(DocRelError, match="another text"):
        doc._.relations = [(blank("Other words")[:1], "causes", doc.ents[1])]


def test_a_doc_from_a_newer_release_is_refused(doc):
    doc.user_data["_spacy_docrel"]["version"] += 1
    with pytest.raises(DocRelError, match="Upgrade"):
        triples(doc)


def test_another_library_may_own_the_extension():
    program = """
import spacy
spacy.tokens.Doc.set_extension("relations", default="theirs")
import spacy_docrel
doc = spacy.blank("en")("a b")
spacy_docrel.set_relations(doc, [(doc[:1], "before", doc[1:])])
print(doc._.relations, spacy_docrel.get_relations(doc))
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output == "theirs (Relation('a', 'before', 'b'),)\n"
