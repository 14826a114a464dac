import json

import pytest

from spacy_docrel import DocRelError, has_relations, read
from spacy_docrel.formats import Report


def mention(sentence, start, end, kind):
    return {"name": "ignored", "sent_id": sentence, "pos": [start, end], "type": kind}


DOCUMENT = {
    "title": "Ada",
    "sents": [["Ada", "Lind", "was", "born", "."], ["Lind", "lives", "in", "Malmö", "."]],
    "vertexSet": [
        [mention(1, 0, 1, "LOC"), mention(0, 0, 2, "PER"), mention(0, 0, 2, "PER")],
        [mention(1, 3, 4, "LOC")],
    ],
    "labels": [{"h": 0, "t": 1, "r": "P551", "evidence": [1]}, {"h": 0, "t": 1, "r": "P19"}],
}


def docs_of(documents, blank, tmp_path):
    (tmp_path / "dev.json").write_text(json.dumps(documents))
    return list(read(tmp_path / "dev.json", blank, report=Report()))


def test_entities_labels_and_evidence(blank, tmp_path):
    (doc,) = docs_of([DOCUMENT], blank, tmp_path)
    lives, born = doc._.relations
    assert (lives.head.label, [m.text for m in lives.head.mentions]) == (
        "PER",
        ["Ada Lind", "Lind"],
    )
    assert (lives.label, born.label, lives.tail.text) == ("P551", "P19", "Malmö")
    assert [s.text for s in lives.evidence] == ["Lind lives in Malmö ."]


def test_withheld_labels_differ_from_none(blank, tmp_path):
    withheld = {key: value for key, value in DOCUMENT.items() if key != "labels"}
    docs = docs_of([withheld, DOCUMENT | {"labels": []}], blank, tmp_path)
    assert [has_relations(doc) for doc in docs] == [False, True]


@pytest.mark.parametrize(
    "fault",
    [
        {"vertexSet": [[mention(0, 4, 9, "PER")]] * 2},
        {"vertexSet": [[mention(-1, 0, 1, "PER")]] * 2},
        {"labels": [{"h": 0, "t": -1, "r": "P19"}]},
        {"sents": None},
    ],
)
def test_errors_name_the_document(blank, tmp_path, fault):
    with pytest.raises(DocRelError, match="dev.json, document 2"):
        docs_of([DOCUMENT, DOCUMENT | fault], blank, tmp_path)
