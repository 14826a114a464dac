"""Sentence boundaries, as character offsets."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np
from spacy.tokens import Doc

from .annotation import Group, Offsets

Segmentation = Literal["sentences", "lines"]

_LINE_END = re.compile(r"\n\s*")
_POSSIBLE_END = re.compile(r"(?P<stop>[.!?][\"'”’)\]]*\s+|[。！？]\s*)|\n\s*")
_ABBREVIATION = re.compile(
    r"\b(?:e\.g|i\.e|vs|cf|ca|approx|al|Figs?|No|Drs?|Prof|Mrs?|St|S\.[DE]|i\.[pvm]|s\.c)$"
)
_PLAIN_WORD = re.compile(r"[(\[]?([^\W\d_]+)(?![\w-])")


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

    def separate(self, head: Group, tail: Group) -> bool:
        """Tell whether no sentence mentions both entities."""
        with_head = {self.index(start) for start, _ in head.mentions}
        return with_head.isdisjoint(self.index(start) for start, _ in tail.mentions)


def find_sentences(
    doc: Doc, segmentation: Segmentation = "sentences", unbroken: Iterable[Offsets] = ()
) -> Sentences:
    return split_sentences(doc.text, segmentation, unbroken, marked_starts(doc))


def marked_starts(doc: Doc) -> list[int] | None:
    """Return where the Doc's own sentences start, if it has any."""
    return [s.start_char for s in doc.sents] if doc.has_annotation("SENT_START") else None


def split_sentences(
    text: str,
    segmentation: Segmentation = "sentences",
    unbroken: Iterable[Offsets] = (),
    starts: Iterable[int] | None = None,
) -> Sentences:
    """Split into lines, or at the given starts, or by rule if there are none.

    No sentence ends inside one of the `unbroken` spans.
    """
    if segmentation == "lines":
        starts = [match.end() for match in _LINE_END.finditer(text)]
    elif starts is None:
        starts = sentence_starts(text)
    inside = np.zeros(len(text) + 1, dtype=bool)
    for start, end in unbroken:
        inside[start + 1 : end] = True
    bounds = [0, *(start for start in starts if not inside[start]), len(text)]
    trimmed = (trim(text, start, end) for start, end in pairwise(bounds))
    return Sentences([(start, end) for start, end in trimmed if start < end])


def trim(text: str, start: int, end: int) -> Offsets:
    """Move the offsets past any white space at either end."""
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())


def sentence_starts(text: str) -> Iterator[int]:
    for match in _POSSIBLE_END.finditer(text):
        # "E. coli" and a wrapped line go on in lower case; "p53" and "mRNA" can start a sentence.
        word = _PLAIN_WORD.match(text, match.end())
        goes_on = word is not None and word[1].islower()
        is_abbreviation = _ABBREVIATION.search(text, max(match.start() - 8, 0), match.start())
        line_ends = match[0].count("\n")
        if line_ends + bool(match["stop"]) > 1 or not (
            goes_on or (is_abbreviation and not line_ends)
        ):
            yield match.end()
