"""What the readers of articles share."""

import re
from collections.abc import Iterable

from ..record import Record
from ..report import Report

_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")
_DOI = re.compile(r"10\.\d{4,}/\S*[^\s.]")
_REFERENCES = re.compile(
    r"(?im)^[\d. \t]*(?:references(?: and notes| cited)?|bibliography|literature cited)[ \t:]*$"
)
# What may follow the references.
_SECTION = re.compile(
    r"(?m)^(?:(?:[A-Z]\.? )?(?:Appendi(?:x|ces)|APPENDIX)\b.{0,60}|A [A-Z][A-Za-z -]{3,50}|"
    r"(?i:(?:materials and |online )?methods|figure (?:legends|captions)|tables))[ \t]*$"
)


def article(name: str, passages: Iterable[str], **metadata: str) -> Record:
    """Put each passage on a line."""
    lines = (" ".join(passage.split()) for passage in passages)
    return Record(name, "\n".join(filter(None, lines)), metadata=bibliographic(**metadata))


def bibliographic(*, year: str = "", journal: str = "", doi: str = "", **more: str) -> dict:
    """`year` may be a whole date, and `doi` a link or a citation."""
    values = {"year": _first(_YEAR, year), "journal": journal, "doi": _first(_DOI, doi), **more}
    return {key: " ".join(value.split()) for key, value in values.items() if value.strip()}


def without_references(text: str, place: object, report: Report) -> str:
    """The titles of other papers are not what this one claims."""
    headings = [own for own in _REFERENCES.finditer(text) if own.start() > len(text) // 5]
    if not headings:
        return text
    following = _SECTION.search(text, headings[-1].end())
    start, end = headings[-1].start(), following.start() if following else len(text)
    # In a document that is no paper, such a heading may stand over anything.
    if len(_YEAR.findall(text, start, end)) * 1_000 < end - start:
        return text
    report.note("Documents whose list of references was skipped", place)
    return (text[:start] + text[end:]).strip()


def _first(pattern: re.Pattern[str], text: str) -> str:
    return match[0] if (match := pattern.search(text)) else ""
