"""The units of a laboratory, as people write them."""

import re
from functools import cache, lru_cache
from typing import Any, Literal

Kind = Literal["time", "temperature", "speed", "count", "amount", "concentration", "other"]

# What Pint does not know, or knows as something else: to it, C is the coulomb and U a prefix.
# In plain text, an ordinal "º" is an "o", and a lone ring is a space with an accent.
_LAB_UNITS: dict[str, tuple[str, Kind]] = {
    r"[°o\u030a] ?C|[Dd]eg(?:rees?)?\.? ?(?:C(?:elsius|entigrade)?|c)?|° ?c?|C": (
        "°C",
        "temperature",
    ),
    r"[°\u030a] ?F|degrees F(?:ahrenheit)?": ("°F", "temperature"),
    r"[x×X*] ?[gG]|(?i:rcf)": ("x g", "speed"),
    r"(?i:rpm|r\.p\.m\.?)": ("rpm", "speed"),
    r"times|cycles|rounds|repeats": ("times", "count"),
    r"%(?: ?\(? ?[wv] ?/ ?[wv](?: ?\))?)?|percent": ("%", "concentration"),
    r"[x×X]|-? ?fold": ("x", "concentration"),
    r"U|IU|[Uu]nits?": ("U", "amount"),
    r"(?i:volumes?|vol)": ("volumes", "amount"),
    r"drops?": ("drops", "amount"),
    r"cells": ("cells", "amount"),
    r"CFU|cfu": ("CFU", "amount"),
    r"PFU|pfu": ("PFU", "amount"),
    r"copies": ("copies", "amount"),
    r"ppm": ("ppm", "concentration"),
    r"N": ("N", "concentration"),
    r"bp": ("bp", "other"),
    r"kbp?": ("kb", "other"),
    r"kDa": ("kDa", "other"),
    r"years?": ("years", "time"),
    r"months?": ("months", "time"),
    r"psi": ("psi", "other"),
}
_PREFIXED = r"[pnμumck]?(?:[lL]|g|mol(?:es?)?|M|m|V|A|W|Hz|Ci)|M[lL]|U[lL]"
_BASE = "lit(?:er|re)|gram|molar|met(?:er|re)|volt"
_SPELLED = rf"(?ai:(?:pico|nano|micro|milli|centi|kilo)?(?:{_BASE})|micron)"
_TIME = r"(?ai:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week)s?|ms|s|h|d"
_SIMPLE = "|".join([*_LAB_UNITS, rf"(?:{_SPELLED})s?", _TIME, rf"(?:{_PREFIXED})(?:s(?<=[lL]s))?"])
_ONE = rf"(?:{_SIMPLE})(?![^\W\d])"
# As in "mg ml-1".
_INVERSE = r"[ ·.]([nμumd]?[lL]|[mk]?g|min|h|s) ?\^?- ?1"
UNIT = rf"{_ONE}(?:(?: ?/ ?| per ){_ONE}|{_INVERSE}(?![.,]?\d))?"

_PER = re.compile(r" ?/(?! ?[wv]\b) ?| per ")
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["liter", "gram", "mole", "curie"], "amount"),
    "second": "time",
    "molar": "concentration",
}


@lru_cache(maxsize=1024)
def standard_unit(written: str) -> tuple[str, Kind]:
    """Return the symbol of a unit that `UNIT` matches, and what it measures."""
    (symbol, kind), *divisors = map(_simple_unit, _PER.split(re.sub(_INVERSE, r"/\1", written)))
    if not divisors:
        return symbol, kind
    divisor, per = divisors[0]
    is_share = kind == "amount" and per == "amount"
    return f"{symbol}/{divisor}", "concentration" if is_share else "other"


@lru_cache(maxsize=1024)
def factor_between(source: str, target: str) -> float | None:
    """Return how many of `target` make one `source`, if they measure the same."""
    if source == target:
        return 1.0
    if {*source.split("/"), *target.split("/")} & {symbol for symbol, _ in _LAB_UNITS.values()}:
        return None
    own = _registry().Quantity(1.0, source)
    return own.m_as(target) if own.is_compatible_with(target) else None


def _simple_unit(written: str) -> tuple[str, Kind]:
    for pattern, found in _LAB_UNITS.items():
        if re.fullmatch(pattern, written):
            return found
    # Nobody pipettes megalitres.
    is_word = (len(written) > 4 and "mol" not in written) or re.fullmatch(
        rf"{_TIME}|\w?[lL]s?|(?i:grams?|volts?|\w*molars?)", written
    )
    name = written.lower() if is_word else written
    unit = _registry().Unit(name if name in ("s", "ms") else name.removesuffix("s"))
    kind: Kind = next(
        (own for name, own in _KINDS.items() if unit.is_compatible_with(name)), "other"
    )
    return f"{unit:~}".replace("μ", "µ"), kind


@cache
def _registry() -> Any:
    import pint  # slow to import

    return pint.UnitRegistry()
