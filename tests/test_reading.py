"""From a Doc to words, sentences, entities and candidates."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_docrel import DocRelError
from spacy_docrel.candidates import find_candidates
from spacy_docrel.entities import group_mentions
from spacy_docrel.mentions import find_mentions
from spacy_docrel.passages import Passage
from spacy_docrel.schema import Sample, learn_schema
from spacy_docrel.sentences import find_sentences
from spacy_docrel.words import find_words, word_keys

from .helpers import marked


def groups_of(doc, grouping="entity"):
    groups = group_mentions(doc.text, find_mentions(doc), grouping)
    return [(group.id, [doc.text[start:end] for start, end in group.mentions]) for group in groups]


def sentences_of(doc, *args):
    return [doc.text[start:end] for start, end in find_sentences(doc, *args).offsets]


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
    found, starts = find_words(text, breaks)
    words = [(start, start + len(word)) for word, start in zip(found, starts, strict=True)]
    assert [text[start:end] for start, end in words] == found
    assert "".join(text[start:end] for start, end in words) == "".join(text.split())
    assert not any(start < offset < end for start, end in words for offset in breaks)


@pytest.mark.parametrize(
    "sentences",
    [
        ["E. coli grew, e.g. In vitro.", "p53 did not.", "(See Fig. 2.)", "Why?"],
        ["A line that is\nwrapped.", "It took 1.5 h."],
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
    assert sentences_of(doc, "sentences", [(2, 5)]) == ["a", "b c"]


def test_grouping_by_id_then_abbreviation_then_text(blank):
    doc = marked(
        blank,
        "[ASA|Drug|MESH:D1] or [aspirin|DRUG|D1] or [Aspirin|Drug]. [Acute renal failure|Disease] "
        "([ARF|Disease]) is [acute  renal failure|Disease], "
        "not [gout|Disease|-1] or [rash|Disease|-1].",
    )
    assert groups_of(doc) == [
        ("MESH:D1", ["ASA", "aspirin", "Aspirin"]),
        ("acute renal failure", ["Acute renal failure", "ARF", "acute  renal failure"]),
        ("gout", ["gout"]),
        ("rash", ["rash"]),
    ]


def test_a_bracket_that_is_no_abbreviation_joins_nothing(blank):
    assert len(groups_of(marked(blank, "[heparin|Drug] ([ASA|Drug])"))) == 2


def test_at_mention_level_two_tubes_are_two_things(blank):
    doc = marked(blank, "[tube|Place|X] to [tube|Place|X]")
    assert groups_of(doc, "mention") == [("0-4", ["tube"]), ("8-12", ["tube"])]


@given(
    st.lists(
        st.tuples(st.integers(0, 1), st.lists(st.integers(0, 6), min_size=1, max_size=3)),
        max_size=7,
    ),
    st.lists(st.sampled_from([(-1, -1), (0, 0), (0, 2), (3, 1)]), min_size=4, max_size=4),
)
def test_candidates_are_the_pairs_within_reach(entities, limits):
    reach = np.array(limits).reshape(2, 2, 2)
    types, sentences = np.array([kind for kind, _ in entities], int), [own for _, own in entities]
    expected = [
        [head, tail]
        for head, tail in permutations(range(len(entities)), 2)
        for before, after in [reach[types[head], types[tail]]]
        if any(
            -before <= end - start <= after for start in sentences[head] for end in sentences[tail]
        )
    ]
    places = [(entity, sentence) for entity, own in enumerate(sentences) for sentence in own]
    entity, sentence = np.array(places, int).reshape(-1, 2).T
    assert find_candidates(types, entity, sentence, [Passage(0, 7)], reach).tolist() == expected


def test_too_many_pairs_are_refused_before_they_are_made():
    zeros = np.zeros(50_000, int)
    with pytest.raises(DocRelError, match="limit"):
        find_candidates(zeros, np.arange(50_000), zeros, [Passage(0, 1)], np.zeros((1, 1, 2), int))


def test_the_schema_learns_how_far_each_type_pair_reaches():
    sample = Sample(
        ["act", "size", "thing", "other"], [[0], [0], [2], [2]], [(0, "sets", 1), (0, "makes", 2)]
    )
    schema = learn_schema([sample], max_distance=5)
    assert schema.labels == ["makes", "sets"]
    assert schema.entity_types == ["act", "other", "size", "thing"]
    assert schema.type_pairs == [("act", "size", 0, 0), ("act", "thing", 0, 2)]
    assert learn_schema([sample], None).type_pairs[0] == ("act", "size", None, None)
