import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_docrel.document.plain_text import PlainText
from spacy_docrel.workflow.quantities import find_quantities
from spacy_docrel.workflow.units import UNIT, factor_between, standard_unit


def quantities(text):
    plain = PlainText(text).text
    return [(q.kind, q.value, q.unit, q.min, q.max) for q in find_quantities(plain, 0, len(plain))]


@pytest.mark.parametrize(
    ("text", "kind", "value", "unit"),
    [
        ("8,000 x g", "speed", 8000, "x g"),
        ("12 000×g", "speed", 12000, "x g"),
        ("spin at 400g for a while", "speed", 400, "x g"),
        ("13k rpm", "speed", 13000, "rpm"),
        ("−20 °C", "temperature", -20, "°C"),
        ("at -80C", "temperature", -80, "°C"),
        ("95˚C", "temperature", 95, "°C"),
        ("37ºC", "temperature", 37, "°C"),
        ("37⁰C", "temperature", 37, "°C"),
        ("dilute 300-fold in it", "concentration", 300, "x"),
        ("for 3m", "time", 3, "min"),
        ("107 cells", "amount", 1e7, "cells"),
        ("4 ℃", "temperature", 4, "°C"),
        ("250 µl", "amount", 250, "µl"),
        ("2% (w / v)", "concentration", 2, "%"),
        ("250 uL", "amount", 250, "µl"),
        ("0,5 mL", "amount", 0.5, "ml"),
        ("½ litre", "amount", 0.5, "l"),
        ("spin down 2 g of soil", "amount", 2, "g"),
        ("2 x 10⁶ cells", "amount", 2e6, "cells"),
        ("100 µg/ml", "concentration", 100, "µg/ml"),
        ("1X PBS", "concentration", 1, "x"),
        ("70% (v/v)", "concentration", 70, "%"),
        ("25 mM", "concentration", 25, "mM"),
        ("wash 3x with water", "count", 3, "times"),
        ("twice", "count", 2, "times"),
        ("three more times", "count", 3, "times"),
        ("30 sec", "time", 30, "s"),
        ("for half an hour", "time", 0.5, "h"),
        ("1 h 30 min", "time", 90, "min"),
        ("10⁶ cells", "amount", 1e6, "cells"),
        ("10^6 cells", "amount", 1e6, "cells"),
        ("5 x 10^4 HeLa cells", "amount", 5e4, "cells"),
        ("2x10⁷ splenocytes", "amount", 2e7, "cells"),
        ("1.5 million cells", "amount", 1.5e6, "cells"),
        ("1 x 10^8 CFU/ml", "concentration", 1e8, "CFU/ml"),
        ("10⁻³ M", "concentration", 0.001, "M"),
        ("10 mg mL⁻¹", "concentration", 10, "mg/ml"),
        ("13.000 rpm", "speed", 13000, "rpm"),
        ("0.500 g", "amount", 0.5, "g"),
        ("harvest at 5000 g", "speed", 5000, "x g"),
        ("forty-five minutes", "time", 45, "min"),
        ("one and a half hours", "time", 1.5, "h"),
        ("1 1/2 hours", "time", 1.5, "h"),
        ("1½ h", "time", 1.5, "h"),
        ("2h30min", "time", 150, "min"),
        ("1h30", "time", 90, "min"),
        ("pH 7.5", "other", 7.5, "pH"),
    ],
)
def test_a_single_value(text, kind, value, unit):
    assert quantities(text) == [(kind, value, unit, None, None)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("4–6 times", (4, "times", 4, 6)),
        ("between 20 and 25 °C", (20, "°C", 20, 25)),
        ("−20 to −80 °C", (-80, "°C", -80, -20)),
        ("30 min to 1 h", (30, "min", 30, 60)),
        ("2–5 × 10⁶ cells", (2e6, "cells", 2e6, 5e6)),
        ("500–2k rpm", (500, "rpm", 500, 2000)),
        ("37 ± 1 °C", (37, "°C", 36, 38)),
        ("no more than 5 min", (5, "min", None, 5)),
        ("at least 2 hours", (2, "h", 2, None)),
        (">12,000 rcf", (12000, "x g", 12000, None)),
        ("overnight", (16, "h", 12, 18)),
        ("room temperature", (22, "°C", 20, 25)),
    ],
)
def test_ranges_bounds_and_names(text, expected):
    assert [own[1:] for own in quantities(text)] == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "a second tube",
        "once the gel is set",
        "Buffer P1",
        "RT-PCR",
        "day 3 T cells",
        "5 x 10^5 beads",
    ],
)
def test_what_only_looks_like_a_quantity(text):
    assert quantities(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("add 5 ml to 10 g", [(5, "ml"), (10, "g")]),
        ("wash 3×10 min", [(3, "times"), (10, "min")]),
        ("wash 3 x 10-15 min", [(3, "times"), (10, "min")]),
        ("wash with 2 x 500 µl", [(2, "times"), (500, "µl")]),
        ("spin 10,000g 1 min", [(10000, "x g"), (1, "min")]),
    ],
)
def test_two_quantities_side_by_side(text, expected):
    assert [own[1:3] for own in quantities(text)] == expected


WORDS = "0 1 10 000 , . / - x 10^ e k a half an to and ± ml Ml mls g M mol ms h s °C % per U"
PARTS = [*WORDS.split(), "and a half", "million", "cells", "½", "⁶", "twenty", "four", "rpm", "-1"]


@given(st.lists(st.tuples(st.sampled_from(PARTS), st.sampled_from(["", " "])), max_size=60))
def test_any_text_gives_numbers_that_do_not_overlap(parts):
    text = PlainText("".join(map("".join, parts))).text
    found = find_quantities(text, 0, len(text))
    assert all(isinstance(own.value, int | float) and own.unit for own in found)
    assert all(first.end <= second.start for first, second in zip(found, found[1:], strict=False))


@given(st.from_regex(UNIT, fullmatch=True))
def test_every_unit_that_is_found_has_a_symbol(written):
    symbol, _ = standard_unit(written)
    assert symbol
    assert factor_between(symbol, "ml") != 0
