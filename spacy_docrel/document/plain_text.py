"""A text as the models read it: the same, however it was typed or pasted."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from .annotation import Offsets
from .capitals import in_usual_case
from .markup import without_markup
from .sentences import Segmentation, sentence_starts
from .typography import Edit, with_plain_characters, with_plain_spaces, without_invisibles
from .words import Words, find_words
from .wrapping import unwrapped, with_short_lines_apart


class PlainText:
    """`text` is the plain form. Users see only offsets into the original, so both are mapped."""

    def __init__(self, original: str, segmentation: Segmentation = "sentences") -> None:
        self.original = self.text = original
        # Where each character, and the end, stand in the original.
        self._origins = np.arange(len(original) + 1)
        # For each place in the original, where the last thing before it ends that is not markup.
        self._text_ends = self._origins
        if segmentation == "steps":
            self._remove_markup()
        if not original.isascii():
            self._apply(without_invisibles(self.text))
            self._apply(with_plain_characters(self.text))
        self._apply(with_plain_spaces(self.text))
        if segmentation == "steps":
            self._apply(with_short_lines_apart(self.text))
        if segmentation != "lines":
            self._apply(unwrapped(self.text))
        self._apply(in_usual_case(self.text))

    @cached_property
    def sentence_starts(self) -> list[int]:
        return list(sentence_starts(self.text))

    def words(self, breaks: Sequence[int]) -> Words:
        """Return the words, which cross no break. Most breaks are between words anyway."""
        starts, ends = self._words.places.T
        splits_word = (starts.searchsorted(breaks) > ends.searchsorted(breaks, side="right")).any()
        return find_words(self.text, breaks) if splits_word else self._words

    def from_original(self, offsets: Sequence | np.ndarray) -> np.ndarray:
        """Map offsets, in an array of any shape, into the plain text."""
        return self._origins.searchsorted(offsets)

    def to_original(self, spans: Sequence[Offsets] | np.ndarray) -> np.ndarray:
        """Map `(n, 2)` starts and ends back. A span that has part of a ligature gets all of it."""
        starts, ends = np.asarray(spans, dtype=np.int64).reshape(-1, 2).T
        ends = self._origins.searchsorted(self._origins[ends - 1], side="right")
        return np.stack([self._origins[starts], self._text_ends[self._origins[ends]]], axis=1)

    def is_markup(self, start: int, end: int) -> list[bool]:
        """Tell for each of these characters of the original whether it only lays the text out."""
        return (np.diff(self._text_ends[start : end + 1]) == 0).tolist()

    @cached_property
    def _words(self) -> Words:
        return find_words(self.text)

    def _remove_markup(self) -> None:
        edits, self._text_ends = list(without_markup(self.text)), self._origins.copy()
        for start, end, _ in edits:
            self._text_ends[start + 1 : end + 1] = self._text_ends[start]
        self._apply(edits)

    def _apply(self, edits: Iterable[Edit]) -> None:
        if not (edits := list(edits)):
            return
        pieces, position = [], 0
        copies = np.ones(len(self._origins), dtype=np.int64)
        for start, end, replacement in edits:
            pieces += [self.text[position:start], replacement]
            position = end
            if len(replacement) != end - start:
                copies[start:end] = 0
                copies[start] = len(replacement)
        self.text = "".join([*pieces, self.text[position:]])
        self._origins = self._origins.repeat(copies)
