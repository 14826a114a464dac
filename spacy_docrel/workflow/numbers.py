"""Numbers as protocols write them."""

import re

_COUNTED = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_WORDS: dict[str, float] = {word: number for number, word in enumerate(_COUNTED, start=1)}
_WORDS |= {"twelve": 12, "fifteen": 15, "twenty": 20, "thirty": 30}
_WORDS |= {"half an": 0.5, "half a": 0.5, "an": 1, "a": 1}
_THOUSANDS = r"[1-9]\d{0,2}(?:,\d{3}| \d00){1,3}(?!\d)"
_DIGITS = rf"{_THOUSANDS}|\d{{1,3}} ?[/⁄] ?\d{{1,3}}|\d{{0,9}}\.\d{{1,9}}|\d{{1,12}}(?:,\d\d?)?"
# In plain text, a raised 6 makes "106".
_POWER = r" ?[x×X] ?10(?: ?\^ ?)?(-?[1-9]\d?)(?!\d)|[eE](-?\d\d?)"
_KILO = r"[kK](?= ?(?:x ?g|rpm|g\b))"

NUMBER = rf"(?:(?:{_DIGITS})(?:{_POWER}|{_KILO})?|(?i:{'|'.join(_WORDS)})(?=[ -]))"
SIGN = r"(?<!\))- ?(?=\d+ ?(?:[°\u030a]|o?C\b|deg|to -))|minus |\+"


def value_of(written: str) -> float:
    """Return the value of what `NUMBER` matches, with any sign before it."""
    written = written.lower().replace("minus ", "-").lstrip("+ ")
    if written.startswith("-"):
        return -value_of(written[1:])
    if written in _WORDS:
        return _WORDS[written]
    if power := re.search(_POWER, written):
        return value_of(written[: power.start()]) * 10 ** int(power[1] or power[2])
    if written.endswith("k"):
        return 1000 * value_of(written[:-1])
    above, *below = re.split("[/⁄]", written)
    # A comma before three digits groups thousands, and any other is a decimal point.
    number = float(re.sub(r"[, ](?=\d{3}(?!\d))", "", above).replace(",", "."))
    return number / float(below[0]) if below and float(below[0]) else number
