"""Giving text in capitals its usual case. Models take a word in capitals for an abbreviation."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from .sentences import ends_sentence, sentence_starts
from .spellings import look_up
from .typography import Edit

_LONG_CAPITALS = re.compile(r"[A-Z][A-Z]{3,}")
_LOWER_CASE = re.compile("[a-z]")
_WORD = re.compile(r"[^\W\d_][^\W_]*")
# As in "vitamin D" and "E. coli", but not in "e.g." or "patient's".
_LONE_LETTER = re.compile(r"(?<![.'/])[B-Z](?!\w|\.\w)")
_DEFINED = re.compile(r"\((\w{2,6})[);,]")
_LONGEST_ABBREVIATION = 5
# In brackets, these are not being defined: "(OR, 2.1)", "(ALL)".
_COMMON_RANK = 200
_CONTEXT = 12  # characters


def in_usual_case(text: str) -> Iterator[Edit]:
    """Change only whole sentences in capitals. In others, the capitals are meant."""
    if not _LONG_CAPITALS.search(text):
        return
    sentences = pairwise([0, *sentence_starts(text), len(text)])
    for is_upper, run in groupby(sentences, lambda span: not _LOWER_CASE.search(text, *span)):
        spans = list(run)
        start, end = spans[0][0], spans[-1][1]
        if is_upper and _has_ordinary_word(text[start:end]):
            yield from _respell(text, start, end)


def _has_ordinary_word(text: str) -> bool:
    spellings = map(look_up, _LONG_CAPITALS.findall(text))
    return any(spelling and spelling.usual.islower() for spelling in spellings)


def _respell(text: str, start: int, end: int) -> Iterator[Edit]:
    defined = set(_DEFINED.findall(text, start, end))
    for match in _WORD.finditer(text, start, end):
        if _LONE_LETTER.match(text, match.start()):
            continue
        word = _usual_spelling(match[0], match[0] in defined)
        if word.islower() and _starts_sentence(
            text[max(match.start() - _CONTEXT, start) : match.start()]
        ):
            word = word.capitalize()
        yield *match.span(), word


def _starts_sentence(before: str) -> bool:
    if not before or before[-1] == "\n":
        return True
    # An abbreviation has lost its case too.
    spellings = (before[:-1], before[:-1].lower(), before[:-1].title())
    return before[-1] == " " and all(map(ends_sentence, spellings))


def _usual_spelling(word: str, is_defined: bool) -> str:
    spelling = look_up(word)
    if spelling is None:
        return word.lower() if word.isalpha() and len(word) > _LONGEST_ABBREVIATION else word
    is_short = len(word) < _LONGEST_ABBREVIATION
    if is_defined and is_short and spelling.usual.islower() and spelling.rank > _COMMON_RANK:
        return word
    return spelling.usual
