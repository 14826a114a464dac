"""From a Doc to words, sentences and entities."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_docrel.document.content import Content
from spacy_docrel.document.reader import DocReader
from spacy_docrel.document.words import find_words, word_keys

from ..helpers import marked


def entities_of(doc, grouping="entity"):
    entities = DocReader().content(doc).entities(grouping)
    return [
        (entity.id, [doc.text[start:end] for start, end in entity.mentions]) for entity in entities
    ]


def sentences_of(doc, segmentation="sentences"):
    sentences = DocReader(segmentation=segmentation).content(doc).sentences
    return [doc.text[start:end] for start, end in sentences.offsets]


def test_word_keys():
    assert word_keys("Add 2.50ml µg p53-null 中文") == [
        "add",
        "0.00",
        "ml",
        "μg",
        "p53",
        "-",
        "null",
        "中",
        "文",
    ]


@given(st.text(), st.lists(st.integers(0, 30)))
def test_words_cover_all_but_white_space_and_cross_no_break(text, breaks):
    breaks = [offset for offset in breaks if offset <= len(text)]
    found, words = find_words(text, breaks)
    assert [text[start:end] for start, end in words] == found
    assert "".join(text[start:end] for start, end in words) == "".join(text.split())
    assert not any(start < offset < end for start, end in words for offset in breaks)


@given(st.text("ab1., (漢\u0301"), st.lists(st.integers(0, 12)))
def test_the_words_that_a_text_keeps_are_split_only_where_a_break_needs_it(text, breaks):
    plain = Content(text).plain
    breaks = [offset for offset in breaks if offset <= len(plain.text)]
    kept, fresh = plain.words(breaks), find_words(plain.text, breaks)
    assert (kept.texts, kept.places.tolist()) == (fresh.texts, fresh.places.tolist())


@pytest.mark.parametrize(
    "sentences",
    [
        ["E. coli grew, e.g. In vitro.", "p53 did not.", "(See Fig. 2.)", "Why?"],
        ["A line that is\nwrapped.", "It took 1.5 h."],
        ["It is safe.3,5–7", "A trial agrees (n = 8).[22]", "See Fig.2 Left, 1.5 Gy, c.35 A to G."],
    ],
)
def test_sentences_by_rule(blank, sentences):
    assert sentences_of(blank(" ".join(sentences))) == sentences


def test_a_title_is_a_sentence_and_a_line_is_a_step(blank):
    doc = blank("A title\nMix. Spin.\nwait")
    assert sentences_of(doc) == ["A title", "Mix.", "Spin.", "wait"]
    assert sentences_of(doc, "lines") == ["A title", "Mix. Spin.", "wait"]


def test_the_docs_own_sentences_win_but_split_no_mention(blank):
    doc = Doc(blank.vocab, words=["a", "b", "c"], sent_starts=[True, True, True])
    doc.ents = [doc.char_span(2, 5, "Thing")]
    assert sentences_of(doc) == ["a", "b c"]


def test_grouping_by_id_then_abbreviation_then_text(blank):
    doc = marked(
        blank,
        "[ASA|Drug|MESH:D1] or [aspirin|DRUG|D1] or [Aspirin|Drug]. [Acute renal failure|Disease] "
        "([ARF|Disease]) is [acute  renal failure|Disease], "
        "not [gout|Disease|-1] or [rash|Disease|-1].",
    )
    assert entities_of(doc) == [
        ("MESH:D1", ["ASA", "aspirin", "Aspirin"]),
        ("acute renal failure", ["Acute renal failure", "ARF", "acute  renal failure"]),
        ("gout", ["gout"]),
        ("rash", ["rash"]),
    ]


def test_a_bracket_that_is_no_abbreviation_joins_nothing(blank):
    assert len(entities_of(marked(blank, "[heparin|Drug] ([ASA|Drug])"))) == 2


def test_at_mention_level_two_tubes_are_two_things(blank):
    doc = marked(blank, "[tube|Place|X] to [tube|Place|X]")
    assert entities_of(doc, "mention") == [("0-4", ["tube"]), ("8-12", ["tube"])]


def test_no_mention_starts_or_ends_in_a_space(blank):
    doc = marked(blank, "[renal\n|Disease]failure [\u200bgout|Disease] and[\n|Disease]so on")
    assert entities_of(doc) == [("renal", ["renal"]), ("gout", ["gout"])]
