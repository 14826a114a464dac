"""Sentence boundaries, as character offsets."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from .annotation import Entity, Offsets
from .typography import INVISIBLE

Segmentation = Literal["sentences", "lines", "steps"]

_STOP = r"[.!?][\"')\]]*"
_LINE_END = re.compile(r"\n+")
# In text from a paper, raised numbers of references follow the stop: "as was shown.3,5-7 Then".
_CITING_STOP = r"\.(?<=[A-Za-z]{2}\.|.\)\.)\[?\d{1,3}(?:[,-]\d{1,3})*\]? (?=[A-Z][a-z ])"
# The first look spares most characters the four tries.
_POSSIBLE_END = re.compile(rf"(?=[.!?。！？\n])(?:{_STOP} |{_CITING_STOP}|[。！？] ?|\n+)")
_FINAL_STOP = re.compile(rf"(?:{_STOP}|[。！？])$")
_ABBREVIATION = re.compile(
    r"\b(?:e\.g|i\.e|vs|cf|ca|approx|al|Figs?|No|Drs?|Prof|Mrs?|St|S\.[DE]|i\.[pvm]|s\.c)$"
)
_INITIAL = re.compile(r"(?:^|[ (])[A-Z]$")
_PLAIN_WORD = re.compile(r"[(\[]?([^\W\d_]+)(?![\w-])")
_BLANKS = "".join(c for c in map(chr, range(0x3001)) if c.isspace()) + INVISIBLE


@dataclass(frozen=True)
class Sentences:
    """Consecutive sentences, without the white space between them."""

    offsets: list[Offsets]

    @cached_property
    def starts(self) -> list[int]:
        return [start for start, _ in self.offsets]

    def index(self, position: int) -> int:
        """Return the number of the sentence that has this character."""
        return max(bisect_right(self.starts, position) - 1, 0)

    def separate(self, head: Entity, tail: Entity) -> bool:
        """Tell whether no sentence mentions both entities."""
        with_head = {self.index(start) for start, _ in head.mentions}
        return with_head.isdisjoint(self.index(start) for start, _ in tail.mentions)


def cut_at(text: str, starts: Iterable[int], unbroken: Iterable[Offsets]) -> Sentences:
    """Start a sentence at each of the sorted offsets, unless it is inside an `unbroken` span."""
    inside = np.zeros(len(text) + 1, dtype=bool)
    for start, end in unbroken:
        inside[start + 1 : end] = True
    bounds = [0, *(start for start in starts if not inside[start]), len(text)]
    trimmed = (trim(text, start, end) for start, end in pairwise(bounds))
    return Sentences([(start, end) for start, end in trimmed if start < end])


def trim(text: str, start: int, end: int) -> Offsets:
    """Move the offsets past any white space or invisible characters at either end."""
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip(_BLANKS))
    return start, start + len(piece.strip(_BLANKS))


def line_starts(text: str) -> Iterator[int]:
    return (match.end() for match in _LINE_END.finditer(text))


def sentence_starts(text: str) -> Iterator[int]:
    """Find them by rule. The text is plain, so that each line end also ends a sentence."""
    for match in _POSSIBLE_END.finditer(text):
        is_abbreviation = _ABBREVIATION.search(text, max(match.start() - 8, 0), match.start())
        if match[0][0] == "\n" or not (is_abbreviation or starts_in_lower_case(text, match.end())):
            yield match.end()


def starts_in_lower_case(text: str, position: int = 0) -> bool:
    """A sentence goes on in "E. coli", but it can start with "p53" or "mRNA"."""
    word = _PLAIN_WORD.match(text, position)
    return word is not None and word[1].islower()


def ends_sentence(text: str) -> bool:
    """Tell whether the text ends in a stop that is not that of an abbreviation or an initial."""
    stop = _FINAL_STOP.search(text)
    return stop is not None and not any(
        pattern.search(text, 0, stop.start()) for pattern in (_ABBREVIATION, _INITIAL)
    )
