"""Checking a mention's offsets against the text that it claims to cover."""

import re
import unicodedata
from bisect import bisect_left

from ..annotation import Offsets
from ..errors import DocRelError
from ..sentences import trim
from .report import Report

_MAX_SHIFT = 4


def same_text(found: str, claimed: str) -> bool:
    """Tools that export mentions often fold accents, white space and punctuation."""
    return found == claimed or (
        _fold(found) == _fold(claimed) and len(found.strip()) == len(claimed.strip())
    )


def check_offsets(text: str, offsets: Offsets, claimed: str, place: str, report: Report) -> Offsets:
    """Return the mention's true offsets, without white space at the ends."""
    start, end = offsets
    if not claimed.strip():
        raise DocRelError(f"{place}: this mention has no text. Give it its text, or remove it.")
    if (
        0 <= start < end <= len(text)
        and text[start:end].strip()
        and same_text(text[start:end], claimed)
    ):
        trimmed = trim(text, start, end)
        if trimmed != offsets:
            report.note("Mentions trimmed of white space", place)
        return trimmed
    claimed = claimed.strip()
    nearby = range(max(start - _MAX_SHIFT, 0), start + _MAX_SHIFT + 1)
    matches = [position for position in nearby if text.startswith(claimed, position)]
    if len(matches) != 1:
        raise DocRelError(
            f"{place}: the text at {start}-{end} is {text[start:end][:80]!r}, "
            f"not {claimed[:80]!r}. Correct the offsets, or restore the text that was annotated."
        )
    report.note("Mentions moved to where their text is", place)
    return matches[0], matches[0] + len(claimed)


def from_utf16(text: str, offsets: list[Offsets]) -> list[Offsets]:
    """Convert offsets in which an emoji counts twice, as it does in JavaScript and Java."""
    wide = [n + match.start() for n, match in enumerate(re.finditer("[^\0-\uffff]", text))]
    return [(a - bisect_left(wide, a), b - bisect_left(wide, b)) for a, b in offsets]


def _fold(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text)))
