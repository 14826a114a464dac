"""The text of a corpus that has only tokens."""

from collections.abc import Sequence
from itertools import accumulate

from ..document.annotation import Offsets
from .files.json_objects import integer, string


class TokenText:
    """Each sentence is a line of the text, so `segmentation = "lines"` keeps them as they are."""

    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        if any(isinstance(own, str) for own in sentences):
            raise TypeError("expected a list of tokens for each sentence")
        self.text = string("\n".join(" ".join(tokens) for tokens in sentences if tokens))
        self._starts = [0, *accumulate(len(token) + 1 for own in sentences for token in own)]
        self.first_tokens = [0, *accumulate(map(len, sentences))]

    def offsets(self, first: int, end: int) -> Offsets:
        """Tokens are numbered through the whole document."""
        if not 0 <= (first := integer(first)) < (end := integer(end)) < len(self._starts):
            raise IndexError(f"there are no tokens {first} to {end}")
        return self._starts[first], self._starts[end] - 1
