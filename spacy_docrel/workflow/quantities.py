"""The quantities of a plain text, as numbers with units."""

import re
from dataclasses import dataclass, replace

from .numbers import value_of, without_scale
from .quantity_patterns import NAMED, PH, QUANTITY, TIMES
from .units import Kind, factor_between, standard_unit

_SPINNING = re.compile(r"(?i)centrifug|spin|spun|pellet\b|microfuge")
_OF_SOMETHING = re.compile(r" (?!(?:for|at|in|and|to|or|per|using|with)\b)[^\W\d]")
_BEFORE_COUNT = re.compile(
    r" ?[\d.-]+ ?(?:min|sec|hour|(?:s|hr?s?|[mμu]?[lL])\b)|"
    r" (?:with|in|for|by|using|and|each|to|at)\b| ?[.,;:()]|$"
)
_BEFORE_POWER = re.compile(r" ?10(?: ?\^|[1-9](?!\d))")
# Nothing spins at 13.000 turns a minute, and nobody counts out 106 cells.
_DOTTED_THOUSANDS = re.compile(r"(?<=\d)\.(?=\d00$)")
_FLAT_POWER, _COUNTED = re.compile(r"^10(?=[4-9]$)"), ("cells", "CFU", "PFU")
# Fewer are not counted in this way, and the number is that of a well or a step.
_MANY_CELLS = 1_000
_EVERY = "every "
_CONTEXT = 200  # characters


@dataclass(frozen=True)
class Quantity:
    """A range has its lower end as its value. A bound has only `min` or only `max`."""

    start: int
    end: int
    kind: Kind
    value: float | None = None
    unit: str | None = None
    min: float | None = None
    max: float | None = None
    approximate: bool = False


def find_quantities(text: str, start: int, end: int) -> list[Quantity]:
    """Return those of one sentence, in order."""
    found = [*_numbered(text, start, end)]
    for pattern, (kind, value, unit, low, high) in NAMED.items():
        for match in pattern.finditer(text, start, end):
            found.append(Quantity(*match.span(), kind, value, unit, low, high, approximate=True))
    for match in PH.finditer(text, start, end):
        ends = (float(match[1]), float(match[2])) if match[2] else (None, None)
        found.append(Quantity(*match.span(), "other", float(match[1]), "pH", *ends))
    return sorted((_as_interval(own, text) for own in found), key=lambda own: own.start)


def _as_interval(quantity: Quantity, text: str) -> Quantity:
    """What is done "every 10 min" does not take 10 min."""
    start = quantity.start - len(_EVERY)
    is_interval = quantity.kind == "time" and text[max(start, 0) : quantity.start].lower() == _EVERY
    return replace(quantity, start=start, kind="other") if is_interval else quantity


def _numbered(text: str, start: int, end: int) -> list[Quantity]:
    found: list[Quantity] = []
    position = start
    while match := QUANTITY.search(text, position, end):
        own = _quantity(match, start)
        position = own.end if own else match.end("low")
        if own and found and (joined := _joined_times(found[-1], own, text)):
            found[-1] = joined
        elif own:
            found.append(_bounded(own, match))
    return found


def _joined_times(first: Quantity, second: Quantity, text: str) -> Quantity | None:
    """Read "1 h 30 min" and "30 min to 1 h", in the smaller of their units."""
    if not (first.kind == second.kind == "time" and first.unit and second.unit):
        return None
    factor, joint = factor_between(first.unit, second.unit), text[first.end : second.start].strip()
    if not (factor and first.value and second.value):
        return None
    if factor > 1 and joint in ("", "and"):
        return replace(second, start=first.start, value=first.value * factor + second.value)
    if factor < 1 and joint in ("to", "-"):
        return replace(first, end=second.end, min=first.value, max=round(second.value / factor, 6))
    return None


def _quantity(match: re.Match[str], sentence_start: int) -> Quantity | None:
    text, start, end = match.string, match.start(), match.end()
    if match["times"]:
        least, most = TIMES[match["times"].lower()], TIMES.get(match["or"])
        return Quantity(start, end, "count", least, "times", most and least, most)
    before = text[max(start - _CONTEXT, sentence_start) : start]
    start -= len("between ") * before.endswith("between ")
    unit, kind = _unit(match, before)
    low, high = _ends(match, unit, kind)
    is_article = match["low"].strip().lower() in ("a", "an")
    if is_article and unit != "drops" and not (kind == "time" and before.endswith("for ")):
        return None
    if (match["cells"] is not None and low < _MANY_CELLS) or (
        unit == "x" and _BEFORE_POWER.match(text, end)
    ):
        return None
    # "5 ml to 10 g of soil" and "1 ml and 2 ml" are two quantities.
    differs = match["low_unit"] and standard_unit(match["low_unit"]) != _written_unit(match)
    is_descending = high is not None and high < low and kind != "temperature"
    if differs or is_descending or (match["and"] and not before.endswith("between ")):
        own = QUANTITY.fullmatch(text, match.start(), match.end("low_unit"))
        return own and _quantity(own, sentence_start) if match["low_unit"] else None
    if match["spread"]:
        spread = value_of(match["spread"])
        return Quantity(start, end, kind, low, unit, low - spread, low + spread)
    if high is None:
        return Quantity(start, end, kind, low, unit)
    return Quantity(start, end, kind, min(low, high), unit, min(low, high), max(low, high))


def _written_unit(match: re.Match[str]) -> tuple[str, Kind]:
    return standard_unit(match["unit"] or ("min" if match["cells"] is None else "cells"))


def _unit(match: re.Match[str], before: str) -> tuple[str, Kind]:
    """Only the words around them tell what a "g", an "x" or an "m" is."""
    (unit, kind), text, end = _written_unit(match), match.string, match.end()
    is_spun = _SPINNING.search(before) and not _OF_SOMETHING.match(text, end)
    if unit == "g" and (is_spun or before.endswith(" at ")):
        return "x g", "speed"
    is_repeated = _BEFORE_COUNT.match(text, end) and not before.endswith(("to ", "of "))
    if unit == "x" and is_repeated and not match["unit"].endswith("fold"):
        return "times", "count"
    if unit == "m" and before.endswith("for "):
        return "min", "time"
    return unit, kind


def _ends(match: re.Match[str], unit: str, kind: Kind) -> tuple[float, float | None]:
    """Return the number, or both ends of a range."""

    def value(written: str) -> float:
        if kind == "speed":
            written = _DOTTED_THOUSANDS.sub("", written)
        return value_of(_FLAT_POWER.sub("10^", written) if unit.startswith(_COUNTED) else written)

    if not match["high"]:
        return value(match["low"]), None
    (mantissa, scale), low = without_scale(match["high"]), value(match["low"])
    # In "2-5 x 10^6", the power is that of both ends.
    is_shared = without_scale(match["low"])[1] == 1 and low < value(mantissa)
    return low * scale if is_shared else low, value(match["high"])


def _bounded(own: Quantity, match: re.Match[str]) -> Quantity:
    after = match["after"] or ""
    if match["most"] or after.endswith("less"):
        value = own.value if own.max is None else own.max
        return replace(own, value=value, min=None, max=value)
    if match["least"] or after:
        return replace(own, min=own.value, max=None)
    return replace(own, approximate=bool(match["about"]))
