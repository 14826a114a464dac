"""The running text of articles in JATS, the XML of PubMed Central and of publishers."""

import re
from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import Element

from ..files.source import Source
from ..files.xml_elements import text_of, xml_elements
from ..record import Record
from .articles import article

_BLOCKS = frozenset({"p", "title", "article-title", "list-item", "caption", "sec", "def", "term"})
# What is not running text. The captions of tables and figures are.
_NOT_TEXT = frozenset(
    {"table", "table-wrap-foot", "array", "ref-list", "label", "object-id", "alt-text"}
    | {"disp-formula", "tex-math", "annotation", "annotation-xml", "permissions", "contrib-group"}
)
_FRONT = ("title-group/article-title", "title-group/subtitle", "abstract")
_BACK = ("app-group", "app", "sec")
_NOTES = ("bibr", "fn", "table-fn", "author-notes", "aff", "corresp")
# Stands in for a citation's number, until its brackets and commas are gone too. XML has no such.
_MARK = "\0"
_MARKS = re.compile(r"(?: ?[\[(] ?\0[\0 ,;–−-]*[\])]| ?\0(?:[ ,;–−-]*\0)*)+")


def read(source: Source) -> Iterator[Record]:
    articles = xml_elements(source, ["article"])
    return source.records(articles, partial(_record, source), "<front> with <article-meta>")


def _record(source: Source, root: Element, place: str) -> Record:
    (meta,) = root.findall("front/article-meta")
    ids = {own.get("pub-id-type"): text_of(own) for own in meta.iterfind("article-id")}
    pmc, pmid, doi = ids.get("pmcid") or ids.get("pmc"), ids.get("pmid", ""), ids.get("doi", "")
    if root.find(".//table") is not None:
        source.report.note("Articles whose tables were skipped", place)
    lines = "\n".join("".join(_pieces(part)) for part in _parts(root)).split("\n")
    return article(
        f"PMC{pmc.removeprefix('PMC')}" if pmc else pmid or doi or source.stem,
        map(_without_marks, lines),
        year=min(map(text_of, meta.iterfind("pub-date/year")), default=""),
        journal=text_of(root.find("front/journal-meta//journal-title")),
        doi=doi,
        pmid=pmid if pmc else "",
    )


def _parts(root: Element) -> Iterator[Element]:
    for front in (*root.iterfind("front/article-meta"), *root.iterfind("front-stub")):
        yield from (part for path in _FRONT for part in front.iterfind(path))
    yield from root.iterfind("body")
    yield from (part for part in root.iterfind("back/*") if part.tag in _BACK)
    yield from root.iterfind("floats-group")
    for child in (child for child in root if child.tag in ("sub-article", "response")):
        yield from _parts(child)


def _pieces(element: Element) -> Iterator[str]:
    """Yield the text, with line ends around each block and nowhere else."""
    if _is_mark(element):
        yield _MARK
    elif element.tag in _NOT_TEXT:
        yield " "
    elif element.tag == "math":
        # White space between the signs of a formula is only the layout of the file.
        yield "".join("".join(piece for own in element for piece in _pieces(own)).split())
    elif element.tag == "alternatives":
        yield next(filter(str.strip, ("".join(_pieces(own)) for own in element)), " ")
    else:
        edge = "\n" if element.tag in _BLOCKS else " " if element.tag == "break" else ""
        yield edge + (element.text or "").replace("\n", " ")
        for child in element:
            yield from _pieces(child)
            yield (child.tail or "").replace("\n", " ")
        yield edge


def _is_mark(element: Element) -> bool:
    """A citation by author and year may be a part of its sentence."""
    is_note = element.tag == "xref" and element.get("ref-type") in _NOTES
    return is_note and not re.search(r"[^\W\d]{2}|\d{4}", text_of(element))


def _without_marks(line: str) -> str:
    line = " ".join(line.split())
    return _MARKS.sub(lambda own: " " * line[own.end() : own.end() + 1].isalnum(), line)
