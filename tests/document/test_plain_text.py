import textwrap
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_docrel.document.plain_text import PlainText

TEXT = (
    "Famotidine-associated delirium is rare. We describe a patient with HIV and Guillain-Barré "
    "syndrome who was given 20 mg of famotidine, e.g. at night. She became confused, and E. coli "
    "grew in her urine. It was 'significant' for the first time in Boston."
)
WAYS_TO_TYPE = {
    "wrapped": lambda text: textwrap.fill(text, 37),
    "indented, with CRLF": lambda text: textwrap.fill(text, 60).replace("\n", " \r\n   "),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "double spaces": lambda text: text.replace(" ", "  "),
    "en dashes": lambda text: text.replace("-", "\u2013"),
    "non-breaking hyphens": lambda text: text.replace("-", "\u2011"),
    "soft hyphens": lambda text: text.replace("ti", "ti\u00ad"),
    "zero-width spaces": lambda text: text.replace("-", "-\u200b"),
    "ligatures": lambda text: text.replace("fi", "\ufb01"),
    "curly quotes": lambda text: text.replace("'", "\u2019"),
    "separate accents": lambda text: unicodedata.normalize("NFD", text),
    "hyphenated": lambda text: text.replace("delirium", "deli-\nrium").replace("e-a", "e-\na"),
    "capitals": str.upper,
}


@pytest.mark.parametrize("way", WAYS_TO_TYPE)
def test_a_text_is_the_same_however_it_was_typed(way):
    typed = WAYS_TO_TYPE[way](TEXT)
    assert typed != TEXT == PlainText(typed).text


@pytest.mark.parametrize(
    "text",
    [
        "A title without a stop\nAnd an abstract that is a good deal longer than the title was.",
        "Materials\nTris buffer\nEDTA\n\nMix them.",
        "BACKGROUND AND PURPOSE: AZT is a drug.\nHIV RNA.",
    ],
)
def test_titles_lists_and_abbreviations_stay_as_they_are(text):
    assert PlainText(text).text == text


def test_the_lines_of_a_protocol_can_be_kept():
    assert PlainText("Spin the\r\ntube", "lines").text == "Spin the\ntube"


@given(st.text("aAB fi\ufb01\u00ad\u00a0\u0301é½-\n\r."))
def test_offsets_lead_back_to_the_original(text):
    plain = PlainText(text)
    places = plain.to_original([(n, n + 1) for n in range(len(plain.text))]).tolist()
    assert places == sorted(places)
    for number, (start, end) in enumerate(places):
        first, after = plain.from_original([start, end])
        assert 0 <= start < end <= len(text) and first <= number < after
