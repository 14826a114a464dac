"""The text of a PDF file, as one document."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing

from ...errors import DocRelError, missing_extra
from ..files.opening import open_binary
from ..files.source import Source
from ..record import Record
from .articles import without_references

_MAX_PAGES = 5_000
# PDFium joins the lines of a word that was hyphenated, and leaves this mark. A soft hyphen says so.
_HYPHEN_MARKS = str.maketrans("\x02\ufffe", "\xad\xad")
_EDGE_LINES, _MIN_REPEATS = 3, 3


def read(source: Source) -> Iterator[Record]:
    pages = _pages(source)
    if not any(pages):
        raise DocRelError(f"{source.path}: this PDF has no text, as in a scan. Run OCR on it.")
    for number in (number for number, page in enumerate(pages, start=1) if not page):
        source.report.note("Pages that have no text, as in a scan", f"{source.path}, page {number}")
    kept = list(_without_running_heads(pages))
    if n_skipped := sum(map(len, pages)) - len(kept):
        source.report.note("Running heads and page numbers skipped", source.path, n_skipped)
    yield Record(source.stem, without_references("\n".join(kept), source.path, source.report))


def _pages(source: Source) -> list[list[str]]:
    """Return the lines of each page."""
    try:
        from pypdfium2 import PdfDocument
    except ImportError as error:
        raise missing_extra(f"Reading {source.path}", "documents", error) from error
    pages = []
    with (
        source.read_by_library("a PDF"),
        open_binary(source.path) as file,
        closing(PdfDocument(file.read())) as document,
    ):
        if len(document) > _MAX_PAGES:
            raise DocRelError(f"{source.path}: this has over {_MAX_PAGES:,} pages. Split it.")
        for page in document:
            with closing(page):
                text = page.get_textpage().get_text_bounded().translate(_HYPHEN_MARKS)
            pages.append([line for line in map(str.strip, text.splitlines()) if line])
    return pages


def _without_running_heads(pages: Sequence[list[str]]) -> Iterator[str]:
    """They would stand in the middle of each sentence that goes on to the next page."""

    def edges(lines: list[str]) -> dict[int, str]:
        near = (n for n in range(len(lines)) if min(n, len(lines) - 1 - n) < _EDGE_LINES)
        return {n: re.sub(r"^\d+\b|\b\d+(?: of \d+)?$", "0", lines[n]) for n in near}

    counts = Counter(line for lines in pages for line in {*edges(lines).values()})
    least = max(_MIN_REPEATS, len(pages) // 3)
    for lines in pages:
        repeated = {n for n, line in edges(lines).items() if counts[line] >= least}
        # A page that has nothing else is a form that repeats, and not an empty one.
        is_short = len(lines) <= 2 * _EDGE_LINES
        yield from (line for n, line in enumerate(lines) if is_short or n not in repeated)
