"""The text of a Word file, as one document."""

from collections.abc import Iterator
from typing import Any

from ...errors import missing_extra
from ..files.archives import check_growth
from ..files.source import Source
from ..record import Record
from .articles import without_references

# Text that was deleted or moved away under tracked changes, and a text box's copy for old programs.
_HIDDEN = "ancestor::w:del or ancestor::w:moveFrom or ancestor::*[local-name()='Fallback']"


def read(source: Source) -> Iterator[Record]:
    try:
        import docx
    except ImportError as error:
        raise missing_extra(f"Reading {source.path}", "documents", error) from error
    with source.read_by_library("a Word file"):
        check_growth(source.path)
        body: Any = docx.Document(str(source.path)).element.body
        if body.xpath(".//w:footnoteReference | .//w:endnoteReference"):
            source.report.note("Documents whose footnotes were skipped", source.path)
        text = "\n".join(filter(None, map(str.strip, _paragraphs(body))))
    yield Record(source.stem, without_references(text, source.path, source.report))


def _paragraphs(body: Any) -> Iterator[str]:
    """The library's own `paragraphs` leave out tables, text boxes and tracked insertions."""
    runs: dict[Any, list[str]] = {}
    for run in body.xpath(f".//w:p//w:r[not({_HIDDEN})]"):
        runs.setdefault(run.xpath("ancestor::w:p[1]")[0], []).append(run.text)
    return map("".join, runs.values())
