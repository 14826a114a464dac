import pytest
import spacy
from spacy.tokens import Doc

from spacy_docrel import DocRelError, read

from ..helpers import DEMO, SMALL_ENCODER, TOK2VEC, examples_of, marked, train

MODEL = {"@architectures": "spacy_docrel.SpanFinder.v1", "encoder": SMALL_ENCODER, "width": 32}
TEXT = "Velotrex-induced hepatitis in an older man."


def untrained():
    nlp = spacy.blank("en")
    nlp.add_pipe("word_ner", name="ner", config={"model": MODEL})
    return nlp


@pytest.fixture(scope="module")
def nlp():
    nlp = untrained()
    return train(nlp, [*read(DEMO / "train.pubtator", nlp), marked(nlp, " \n")], epochs=25)


def ents(doc):
    return [(span.text, span.label_) for span in doc.ents]


def test_overfits_saves_and_loads(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    for own in (nlp, spacy.load(tmp_path), untrained().from_bytes(nlp.to_bytes())):
        assert own.evaluate(examples_of(own, DEMO / "train.pubtator"))["ents_f"] > 0.95
        assert [ents(doc) for doc in own.pipe(["", " "])] == [[], []]


def test_tokens_are_split_where_a_mention_ends_and_keep_their_sentences(nlp):
    doc = Doc(nlp.vocab, TEXT.split() * 2, sent_starts=[True, *[False] * 5] * 2)
    assert ents(nlp(doc)) == [("Velotrex", "Chemical"), ("hepatitis", "Disease")] * 2
    assert [sentence.text for sentence in doc.sents] == [TEXT] * 2


def test_tokens_that_are_parsed_stay_whole(nlp):
    doc = Doc(nlp.vocab, TEXT.split(), heads=[1] * 6, deps=["dep", "ROOT", *["dep"] * 4])
    assert ents(nlp(doc))[0] == ("Velotrex-induced", "Chemical")


def test_entities_that_are_there_are_kept(nlp):
    doc = nlp(marked(nlp, TEXT.replace("hepatitis in", "[hepatitis in|Own|Q1]")))
    assert ents(doc) == [("Velotrex", "Chemical"), ("hepatitis in", "Own")]
    assert doc.ents[1].kb_id_ == "Q1"


def test_a_long_text_is_read_to_its_end_and_changes_nothing_for_others(nlp):
    long, short = nlp.pipe([f"{TEXT} " * 250, TEXT])
    assert ents(long) == ents(short) * 250 == ents(nlp(TEXT)) * 250


def test_a_label_can_be_added_to_a_trained_model(nlp):
    copy = untrained().from_bytes(nlp.to_bytes())
    assert copy.get_pipe("ner").add_label("Person") == 1
    assert ents(copy(TEXT)) == ents(nlp(TEXT))
    assert copy.pipe_labels["ner"] == ["Chemical", "Disease", "Person"]


def test_an_untrained_component_says_so():
    with pytest.raises(DocRelError, match="not trained"):
        untrained()(TEXT)


def test_it_learns_as_a_listener_beside_docs_that_teach_nothing(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec", config={"model": TOK2VEC})
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 32}
    nlp.add_pipe("word_ner", name="ner", config={"model": MODEL | {"encoder": listener}})
    texts = ["[Zinc|Chemical] eased [gout|Disease].", " \n", ""]
    docs = [*(marked(nlp, text) for text in texts), nlp.make_doc("Zinc eased gout.")]
    train(nlp, docs, epochs=60).to_disk(tmp_path)
    found = spacy.load(tmp_path)("Zinc eased gout.")
    assert ents(found) == [("Zinc", "Chemical"), ("gout", "Disease")]
