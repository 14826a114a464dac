"""Numbers as protocols write them."""

import re

_ONES = "one|two|three|four|five|six|seven|eight|nine"
_TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_WORDS: dict[str, float] = {
    **{word: n for n, word in enumerate(f"{_ONES}|{_TEENS}".split("|"), start=1)},
    **{word: 10 * n for n, word in enumerate(_TENS.split("|"), start=2)},
    **{"half an": 0.5, "half a": 0.5, "an": 1, "a": 1},
}
_SCALES = {"k": 1e3, "thousand": 1e3, "million": 1e6, "billion": 1e9}

_SPELLED = "|".join([rf"(?:{_TENS})[ -](?:{_ONES})", *_WORDS])
_THOUSANDS = r"[1-9]\d{0,2}(?:,\d{3}| \d00){1,3}(?!\d)"
_FRACTION = r"(?:\d\d? (?=[123] ?[/⁄] ?[234]\b))?\d{1,3} ?[/⁄] ?\d{1,3}"
_DIGITS = rf"{_THOUSANDS}|{_FRACTION}|\d{{0,9}}\.\d{{1,9}}|\d{{1,12}}(?:,\d\d?)?"
_EXPONENT = r"-?[1-9]\d?(?!\d)"
# A raised 6 that lost its style makes "106". But "3 x 10-15 min" has no power.
_POWER = (
    rf"(?: ?[x×X*] ?10 ?\^ ?| ?[x×X] ?10(?!-\d+ ?(?:min|sec|[shm]l?\b))|[eE]\+?0?)({_EXPONENT})"
)
_SCALE = r"[kK](?= ?(?:x ?g|rpm|g\b|cells))| (?:thousand|million|billion)"
_HALF = " and a half"

NUMBER = (
    rf"(?:10 ?\^ ?{_EXPONENT}|(?:{_DIGITS}|(?ai:{_SPELLED})(?=[ -]))(?:{_POWER}|{_SCALE}|{_HALF})?)"
)
SIGN = r"(?<!\))- ?(?=\d+ ?(?:[°\u030a]|o?C\b|deg|to -))|minus |\+"


def value_of(written: str) -> float:
    """Return the value of what `NUMBER` matches, with any sign before it."""
    written = written.lower().replace("minus ", "-").strip("+ ")
    if written.startswith("-"):
        return -value_of(written[1:])
    if written in _WORDS:
        return _WORDS[written]
    mantissa, scale = without_scale(written)
    if mantissa != written:
        return float(f"{value_of(mantissa) * scale:.12g}")
    if written.endswith(_HALF):
        return value_of(written.removesuffix(_HALF)) + 0.5
    if parts := re.fullmatch(r"([a-z]+)[ -]([a-z]+)|(\d+) (\d ?[/⁄].+)", written):
        return sum(value_of(own) for own in parts.groups() if own)
    above, *below = re.split("[/⁄]", written)
    # A comma before three digits groups thousands, and any other is a decimal point.
    number = float(re.sub(r"[, ](?=\d{3}(?!\d))", "", above).replace(",", "."))
    return number / float(below[0]) if below and float(below[0]) else number


def without_scale(written: str) -> tuple[str, float]:
    """Split "5 x 10^6" or "5 million" into the 5 and what it is multiplied by."""
    if power := re.search(_POWER, written):
        return written[: power.start()], 10.0 ** int(power[1])
    if "^" in written:
        return "1", 10.0 ** int(written.partition("^")[2])
    name = next((own for own in _SCALES if written.lower().endswith(own)), "")
    return written[: len(written) - len(name)], _SCALES.get(name, 1)
