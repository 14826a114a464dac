"""The numbers of a protocol's steps, and what refers to them."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..document.annotation import Offsets
from ..document.content import Content
from ..document.markup import list_marks
from ..document.sentences import line_starts

_STEP = r"#? ?\d{1,3}(?![\d.]\d)"
_ANOTHER = rf"(?: ?[-,&] ?|,? and | to | through | thru )(?:step )?{_STEP}(?! ?(?:x|times|more)\b)"
_UNNUMBERED = r"(?:previous|last|above|preceding|this) (?:\w+ )?step|step above"
_REFERENCE = re.compile(rf"(?i)\bsteps? (?P<numbers>{_STEP}(?:{_ANOTHER})*)|\b(?:{_UNNUMBERED})\b")
_RANGE = re.compile(r"(\d+)(?:(?: ?- ?| to | through | thru )\D*(\d+))?")


class Numbering(NamedTuple):
    steps: list[int | None]
    # In one paragraph the steps are its sentences, which are not what the author counted.
    is_the_authors: bool


class Reference(NamedTuple):
    place: Offsets
    steps: list[int]  # none for "the previous step"


def number_steps(content: Content, places: Sequence[int]) -> Numbering:
    """Give a step to each of these sorted places in the plain text. Without numbers of the
    author's, count the items, or else the lines, or else the sentences, that have such a place."""
    marks = list(list_marks(content.text))
    if numbered := [mark for mark in marks if mark.number is not None]:
        starts = content.plain.from_original([mark.start for mark in numbered]).tolist()
        numbers = [None, *(mark.number for mark in numbered)]
        # In Markdown, every item may be written "1.".
        if {content.text[mark.start : mark.end].strip() for mark in numbered} == {"1."}:
            numbers = [None, *range(1, len(numbered) + 1)]
        steps = [numbers[bisect_right(starts, place)] for place in places]
        if any(steps):
            return Numbering(steps, True)
    steps = _count([*line_starts(content.plain.text)], places)
    if max(filter(None, steps), default=0) > 1:
        return Numbering(steps, True)
    return Numbering(_count(content.plain_sentences.starts, places), False)


def references(text: str, start: int, end: int) -> Iterator[Reference]:
    for match in _REFERENCE.finditer(text, start, end):
        ranges = _RANGE.findall(match["numbers"] or "")
        steps = [n for first, last in ranges for n in range(int(first), int(last or first) + 1)]
        yield Reference(match.span(), steps)


def _count(starts: Sequence[int], places: Sequence[int]) -> list[int | None]:
    numbers: dict[int, int] = {}
    return [numbers.setdefault(bisect_right(starts, place), len(numbers) + 1) for place in places]
