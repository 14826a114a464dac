"""The text of articles, from PubMed's XML and from PMC's JATS. Neither has annotations."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from .files.source import Source
from .files.streams import xml_elements
from .record import Record

_BLOCKS = frozenset({"p", "title", "article-title", "list-item", "caption", "sec", "def", "term"})
# What is not running text. The captions of tables and figures are.
_NOT_TEXT = frozenset(
    {"table", "table-wrap-foot", "disp-formula", "tex-math", "ref-list", "label", "object-id"}
)


def read_pubmed(source: Source) -> Iterator[Record]:
    def build(article: Element, place: str) -> Record | None:
        if article.tag == "DeleteCitation":
            source.report.note("Lists of deleted citations, which were skipped", place)
            return None
        title = _text(article.find(".//ArticleTitle")) or _text(article.find(".//BookTitle"))
        parts = [
            f"{part.get('Label')}: {_text(part)}" if part.get("Label") else _text(part)
            for part in article.iterfind(".//Abstract/AbstractText")
        ]
        name = _text(article.findall("./*/PMID")[0])
        return Record(name, f"{title}\n{' '.join(parts)}" if parts else title)

    articles = xml_elements(source, ["PubmedArticle", "PubmedBookArticle", "DeleteCitation"])
    return source.records(articles, build, "a PMID")


def read_jats(source: Source) -> Iterator[Record]:
    def build(article: Element, place: str) -> Record:
        (meta,) = article.findall("front/article-meta")
        ids = {own.get("pub-id-type"): _text(own) for own in meta.iterfind("article-id")}
        pmc = ids.get("pmcid") or ids.get("pmc")
        name = f"PMC{pmc.removeprefix('PMC')}" if pmc else ids.get("pmid") or ids.get("doi")
        parts = [
            *meta.iterfind("title-group/article-title"),
            *meta.iterfind("abstract"),
            *article.iterfind("body"),
            *article.iterfind("floats-group"),
        ]
        if article.find(".//table") is not None:
            source.report.note("Articles whose tables were skipped", place)
        blocks = "\n".join("".join(_pieces(part)) for part in parts).split("\n")
        lines = (" ".join(block.split()) for block in blocks)
        return Record(name or source.stem, "\n".join(filter(None, lines)))

    return source.records(xml_elements(source, ["article"]), build, "<front> with <article-meta>")


def _text(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def _pieces(element: Element) -> Iterator[str]:
    """Yield the text, with line ends around each block and nowhere else."""
    if element.tag in _NOT_TEXT:
        return
    edge = "\n" if element.tag in _BLOCKS else " " if element.tag == "break" else ""
    yield edge + (element.text or "").replace("\n", " ")
    for child in element:
        yield from _pieces(child)
        yield (child.tail or "").replace("\n", " ")
    yield edge
