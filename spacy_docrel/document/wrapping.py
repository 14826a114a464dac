"""Telling the line ends that only wrap a paragraph from those that end a title or an item."""

import re
import statistics
from collections.abc import Iterator
from itertools import pairwise

from .sentences import ends_sentence, starts_in_lower_case
from .spellings import look_up
from .typography import Edit

# No title or item ends like this.
_UNFINISHED = re.compile(
    r"(?:[,(/]|\w-|\b(?:a|(?i:an|the|of|in|on|to|by|at|for|from|with|and|or|that|than|is|was|were)))$"
)
_FIRST_WORD, _LAST_WORD = re.compile(r"[^\W_]*"), re.compile(r"([^\W_]+)-$")
# A text is wrapped if this share of its line ends fall plainly inside a sentence.
_WRAPPED_SHARE = 0.2
# The lengths of wrapped lines, as shares of the usual one.
_SHORTEST, _LONGEST = 0.75, 2.0
_TAIL, _NARROWEST = 40, 30  # characters


def unwrapped(text: str) -> Iterator[Edit]:
    """Join wrapped lines. The text has plain spaces."""
    lines, end = text.split("\n"), -1
    breaks = []
    for line, following in pairwise(lines):
        end += len(line) + 1
        if line and following:
            breaks.append((end, line, following, _is_inside_sentence(line, following)))
    widths = [len(line) for _, line, _, is_inside in breaks if is_inside]
    is_wrapped = bool(widths) and len(widths) >= _WRAPPED_SHARE * len(breaks)
    width = statistics.median(widths) if is_wrapped else 0
    for end, line, following, is_inside in breaks:
        if is_inside or _is_full(line, following, width):
            yield _joint(end, line, following)


def with_short_lines_apart(text: str) -> Iterator[Edit]:
    """Steps may start in lower case and end without a stop. A line that had room for the next
    word was not wrapped, and becomes a paragraph. The text has plain spaces."""
    lines, end = text.split("\n"), -1
    lengths = sorted(filter(None, map(len, lines)))
    width = max([_NARROWEST, *lengths[len(lengths) * 9 // 10 :][:1]])
    for line, following in pairwise(lines):
        end += len(line) + 1
        has_room = len(line) + len(following[:_TAIL].partition(" ")[0]) < _SHORTEST * width
        if line and following and has_room and not _UNFINISHED.search(line[-_TAIL:]):
            yield end, end + 1, "\n\n"


def _is_inside_sentence(line: str, following: str) -> bool:
    tail = line[-_TAIL:]
    if _UNFINISHED.search(tail):
        return True
    return starts_in_lower_case(following) and not ends_sentence(tail)


def _is_full(line: str, following: str, width: float) -> bool:
    next_word = following[:_TAIL].partition(" ")[0]
    return _SHORTEST * width <= len(line) + len(next_word) and len(line) <= _LONGEST * width


def _joint(end: int, line: str, following: str) -> Edit:
    last, first = _LAST_WORD.search(line[-_TAIL:]), _FIRST_WORD.match(following)
    if not (last and first and first[0]) or first[0].lower() in ("and", "or"):
        return end, end + 1, " "
    return end - _is_one_word(last[1], first[0]), end + 1, ""


def _is_one_word(before: str, after: str) -> bool:
    """Tell the typesetter's "fail-ure" from the author's "drug-induced"."""
    if not (before + after).isalpha() or before[-1].isupper() != after[0].isupper():
        return False
    whole, parts = look_up(before + after), [look_up(before), look_up(after)]
    ranks = [part.rank for part in parts if part]
    if whole:
        return len(ranks) < 2 or whole.rank < max(ranks)
    return not ranks
