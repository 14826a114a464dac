import pytest
import spacy

from ..helpers import examples_of, marked


@pytest.fixture
def nlp():
    nlp = spacy.blank("en")
    linker = nlp.add_pipe("dictionary_linker")
    text = "[Kidney tumor|Disease|MESH:D1] ([KT|Disease|MESH:D1]), [lithium|Chemical|C1]"
    nlp.initialize(lambda: examples_of(nlp, [marked(nlp, text)]))
    linker.add_names([("Chemical", "Lithium", "C2"), ("Disease", "Ischemia, Brain", "D2")])
    return nlp


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("[tumours of the kidney|DISEASE] and [brain ischaemia|Disease]", ["D1", "D2"]),
        ("[lithium|Chemical] but not [lithium|Disease] or [Velotrex|Chemical]", ["C1", "", ""]),
        ("[brain ischemia|Disease] ([BI|Disease]). [BI|Disease], [KT|Disease]", ["D2"] * 3 + [""]),
        ("[lithium|Chemical|MINE] [-|Chemical]", ["MINE", ""]),
    ],
)
def test_links_known_names_only(nlp, text, ids):
    assert [entity.kb_id_ for entity in nlp(marked(nlp, text)).ents] == ids


def test_words_that_often_stand_in_for_each_other_become_synonyms(nlp):
    nouns = ["failure", "injury", "colic"]
    names = [("Disease", f"{word} {noun}", noun) for word in ("renal", "kidney") for noun in nouns]
    nlp.get_pipe("dictionary_linker").add_names(names)
    doc = nlp(marked(nlp, "[renal tumor|Disease] and [brain tumor|Disease]"))
    assert [entity.kb_id_ for entity in doc.ents] == ["D1", ""]


def test_is_saved(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    empty = spacy.blank("en")
    empty.add_pipe("dictionary_linker")
    for loaded in (spacy.load(tmp_path), empty.from_bytes(nlp.to_bytes())):
        assert loaded(marked(loaded, "[Lithium|Chemical]")).ents[0].kb_id_ == "C1"
