"""Checking a mention's offsets against the text that it claims to cover."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..document.annotation import Offsets
from ..document.sentences import trim
from ..errors import DocRelError
from .report import Report

_MAX_SHIFT = 4


class _Mismatch(DocRelError):
    """A mention's text is not where its offsets say."""


class StaleRows:
    """A corpus may have a few mentions that no longer fit its text, and each costs only itself.
    If most of a document's do not fit, the text is wrong, and the document is refused."""

    def __init__(self, n_rows: int, report: Report) -> None:
        self._n_rows, self._report = n_rows, report
        self._errors: list[tuple[str, _Mismatch]] = []

    def __enter__(self) -> "StaleRows":
        return self

    def __exit__(self, kind: type | None, *_: object) -> None:
        if kind is None and 2 * len(self._errors) > self._n_rows:
            raise self._errors[0][1]
        for place, _error in self._errors:
            self._report.note("Mentions skipped, as their text is not at their offsets", place)

    @contextmanager
    def skipping(self, place: str) -> Iterator[None]:
        try:
            yield
        except _Mismatch as error:
            self._errors.append((place, error))


def same_text(found: str, claimed: str) -> bool:
    """Tools that export mentions often fold accents, white space and punctuation. PubTator3 folds
    the passage to ASCII, and leaves the mention as it was."""
    if found == claimed:
        return True
    found, claimed = found.strip(), claimed.strip()
    if len(found) != len(claimed):
        return "".join(found.split()) == "".join(claimed.split())
    kept = [a == b for a, b in zip(found, claimed, strict=True) if b.isascii()]
    return _fold(found) == _fold(claimed) or (found.isascii() and bool(kept) and all(kept))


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
        raise _Mismatch(
            f"{place}: the text at {start}-{end} is {text[start:end][:80]!r}, "
            f"not {claimed[:80]!r}. Correct the offsets, or restore the text that was annotated."
        )
    report.note("Mentions moved to where their text is", place)
    return matches[0], matches[0] + len(claimed)


def are_fragments(text: str, parts: Sequence[Offsets], claimed: str) -> bool:
    """Files join the fragments of a discontinuous mention with a space, with dots or with nothing,
    and not always in the order of the text."""
    folded = _fold(claimed)
    readings = ("".join(text[start:end] for start, end in own) for own in (parts, sorted(parts)))
    return len(parts) > 1 and any(_fold(reading) == folded for reading in readings)


def check_fragments(
    text: str, parts: Sequence[Offsets], claimed: str | None, place: str, report: Report
) -> list[Offsets]:
    """As `check_offsets`, for a mention that may be discontinuous, and may not state its text."""
    parts = list(parts)
    if len(parts) > 1 and (claimed is None or are_fragments(text, parts, claimed)):
        report.note("Discontinuous mentions read as one span", place)
        parts, claimed = sorted(parts), None
    if claimed is not None:
        return [check_offsets(text, (min(parts)[0], max(parts)[1]), claimed, place, report)]
    for start, end in parts:
        if not (0 <= start < end <= len(text) and text[start:end].strip()):
            raise _Mismatch(
                f"{place}: there is no text at {start}-{end}. Correct the offsets, or restore the "
                "text that was annotated."
            )
    return [check_offsets(text, own, text[slice(*own)], place, report) for own in parts]


def from_utf16(text: str, offsets: list[Offsets]) -> list[Offsets]:
    """Convert offsets in which an emoji counts twice, as it does in JavaScript and Java."""
    wide = [n + match.start() for n, match in enumerate(re.finditer("[^\0-\uffff]", text))]
    return [(a - bisect_left(wide, a), b - bisect_left(wide, b)) for a, b in offsets]


def _fold(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text)))
