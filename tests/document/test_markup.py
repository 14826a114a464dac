import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_docrel.document.content import Content
from spacy_docrel.document.markup import list_marks
from spacy_docrel.document.plain_text import PlainText

STEPS = [
    "Adjust the buffer with a few drops of acid until it has pH 7. Keep it cold.",
    "Spin 5 ml of the E. coli culture at 8,000 x g.",
    "Store it at -20 °C.",
]


def sentences(text):
    content = Content(text, segmentation="steps")
    return [content.plain.text[start:end] for start, end in content.plain_sentences.offsets]


@pytest.mark.parametrize(
    "mark", ["{}. ", "{}) ", "({}) ", "Step {}: ", "**{}.** ", "- ", "• ", "- [ ] "]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\n\n"])
@pytest.mark.parametrize("width", [32, 62, 200])
def test_a_list_reads_as_its_sentences(mark, line_end, width):
    items = (mark.format(number) + step for number, step in enumerate(STEPS, start=1))
    lines = (textwrap.wrap(item, width, subsequent_indent="   ") for item in items)
    text = line_end.join(line_end.replace("\n\n", "\n").join(own) for own in lines)
    assert sentences(text) == sentences(" ".join(STEPS))


def test_a_number_that_a_wrapped_line_starts_with_is_no_mark():
    text = "1. Bring it to pH\n7. Keep it cold.\n2. Spin."
    assert [mark.number for mark in list_marks(text)] == [1, 2]


def test_headings_and_tables_are_left_out_unless_they_are_sentences():
    text = (
        "# Lysis\n\n| Water | 5 ml |\n|---|---|\n| 1 | Add the *cold* water. |\n\n## Mix it well.\n"
    )
    assert sentences(text) == ["Add the cold water.", "Mix it well."]


def test_short_steps_without_a_stop_stay_apart():
    assert sentences("add the water\nmix well\nspin") == ["add the water", "mix well", "spin"]


def test_offsets_leave_the_emphasis_out():
    plain = PlainText(text := "Add **5 ml** now.", "steps")
    ((start, end),) = plain.to_original([(4, 8)])
    assert text[start:end] == "5 ml"


@given(st.lists(st.sampled_from(["1.", "2)", "-", "**", "*", "|", "#", "a", "B", ".", " ", "\n"])))
def test_each_word_is_found_again_in_the_original(parts):
    plain = PlainText(text := " ".join(parts), "steps")
    for position, letter in enumerate(plain.text):
        if letter.isalnum():
            assert text[slice(*plain.to_original([(position, position + 1)])[0])] == letter
