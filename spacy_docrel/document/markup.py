"""What lays a protocol out and says nothing itself: the marks of lists, and Markdown."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .typography import Edit

_AFTER_NUMBER = r"(?:[.)|]|(?=\t[A-Z][a-z]{2}))"
_NUMBER = (
    r"(?:(?i:step) +(?P<step>\d{1,3})(?:[.:)]| +[-–—])?|"
    rf"\(?(?P<number>\d{{1,3}})(?:\.\d{{1,2}})*{_AFTER_NUMBER})"
)
_BULLET = r"(?:[-*+•◦▪‣·–](?: +\[[ xX]\])?|\(?[a-h]\)|[a-h]\.(?= +[A-Z]))"
_SPACE = r"[^\S\r\n]"
_LINE_MARK = re.compile(
    rf"^[\ufeff >#*_\t]*?(?:{_NUMBER}[*_]*|{_BULLET})(?:{_SPACE}+(?=\S)|{_SPACE}*(?=\r?$))", re.M
)
_INLINE_MARK = re.compile(rf"(?<=[.!?:]){_SPACE}+{_NUMBER} +(?=[*_]*[A-Z])")
_ENDS_ITEM = re.compile(r"(?:[.!?:|][\s)\]*_\"']*|\n\s*\n\s*)\Z")
_HEADING = re.compile(
    r"^\ufeff?(?: {0,3}#{1,6} .*|\*\*[^*\n]+\*\*:?\s*?$|\S.*\n(?:={3,}|-{3,})\s*?$)", re.M
)
_RULE = re.compile(r"^ *(?:[-*_] *){3,}\r?$|^```.*", re.M)
_TABLE_ROW = re.compile(r"^ *\|.*\|\s*?$", re.M)
_CELL = re.compile(r"(?<=\|)[^|]*\w [^|]*[.!?][ *_]*(?=\|)")
_EMPHASIS = re.compile(
    r"(\*\*|__|`|(?<![\w*])[*_])(?=[^\s*_])((?:.|\n(?!\s*\n)){1,300}?)(?<=\S)(\1)", re.M
)
_HANGING_INDENT = re.compile(r"(?<=[^\s-]) *\r?\n[ \t]{2,}(?=\S)")
_LINE_START = re.compile(r"^\ufeff? *(?:#{1,6}|>+) ", re.M)
_IS_SENTENCE = re.compile(r"[a-z] .*[.!?][\s*_]*$")
_CONTEXT = 20  # characters


class Mark(NamedTuple):
    """What opens an item of a list."""

    start: int
    end: int
    number: int | None


def list_marks(text: str) -> Iterator[Mark]:
    """A number that a wrapped line merely starts with is none, unless it is the next in turn."""
    matches = [*_LINE_MARK.finditer(text), *_INLINE_MARK.finditer(text)]
    last = 0
    for match in sorted(matches, key=re.Match.start):
        number = int(own) if (own := match["step"] or match["number"]) else None
        before = text[max(match.start() - _CONTEXT, 0) : match.start()]
        follows_item = match.re is _LINE_MARK and (not before.strip() or _ENDS_ITEM.search(before))
        is_in_turn = number is None or (number == last + 1 and (last or match.re is _LINE_MARK))
        if follows_item or is_in_turn:
            last = number or last
            yield Mark(*match.span(), number)


def without_markup(text: str) -> Iterator[Edit]:
    """Each item of a list becomes a paragraph. Headings and the cells of tables are left out,
    unless they are whole sentences."""
    edits = [(*mark[:2], "\n\n") for mark in list_marks(text)]
    is_list = bool(edits)
    edits += [(*m.span(), "\n\n") for m in _HEADING.finditer(text) if not _IS_SENTENCE.search(m[0])]
    edits += [(*m.span(), " ") for m in _HANGING_INDENT.finditer(text) if is_list]
    edits += [(*m.span(), "\n\n") for m in _RULE.finditer(text)]
    edits += [(*m.span(), "") for m in _LINE_START.finditer(text)]
    edits += [edit for row in _TABLE_ROW.finditer(text) for edit in _around_sentences(row)]
    edits += [(*m.span(side), "") for m in _EMPHASIS.finditer(text) for side in (1, 3)]
    reached = 0
    for start, end, replacement in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
        if end > reached:
            yield max(start, reached), end, replacement
            reached = end


def _around_sentences(row: re.Match[str]) -> Iterator[Edit]:
    start = row.start()
    for cell in _CELL.finditer(row.string, *row.span()):
        yield start, cell.start(), "\n\n"
        start = cell.end()
    yield start, row.end(), "\n\n"
