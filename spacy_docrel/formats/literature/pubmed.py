"""Titles and abstracts from PubMed's XML."""

from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import Element

from ..files.source import Source
from ..files.xml_elements import text_of, xml_elements
from ..record import Record
from .articles import article

_NO_TITLE = ("", "[Not Available].")


def read(source: Source) -> Iterator[Record]:
    elements = xml_elements(source, ["PubmedArticle", "PubmedBookArticle", "DeleteCitation"])
    citations = ((place, own) for place, own in elements if own.tag != "DeleteCitation")
    return source.records(citations, partial(_record, source), "a PMID")


def _record(source: Source, citation: Element, place: str) -> Record | None:
    def first(*paths: str) -> str:
        return next(filter(None, (text_of(citation.find(path)) for path in paths)), "")

    pmid = citation.findall("./*/PMID")[0]
    if (int(text_of(pmid)), int(pmid.get("Version", 1))) in source.outdated:
        source.report.note("Citations skipped, as an update revises or deletes them", place)
        return None
    titles = map(first, ("*/Article/ArticleTitle", ".//ArticleTitle", ".//VernacularTitle"))
    others = citation.findall("*/OtherAbstract")
    english = [own for own in others if own.get("Language", "eng") == "eng"]
    abstracts = [*citation.iterfind("*/Article/Abstract"), *citation.iterfind("*/Abstract")]
    if len(abstracts + others) > 1:
        source.report.note("Citations with further abstracts, which were skipped", place)
    parts = [
        part for own in (abstracts + english + others)[:1] for part in own.iter("AbstractText")
    ]
    title = next((own for own in titles if own not in _NO_TITLE), None) or first(".//BookTitle")
    return article(
        text_of(pmid),
        [title, " ".join(map(_labelled, parts))],
        year=first(".//PubDate/Year", ".//PubDate/MedlineDate"),
        journal=first("*/Article/Journal/Title"),
        doi=first("*/ArticleIdList/ArticleId[@IdType='doi']", ".//ELocationID[@EIdType='doi']"),
    )


def _labelled(part: Element) -> str:
    label = part.get("Label", "").strip()
    is_plain = label.upper() in ("", "UNLABELLED", "UNLABELED", "UNASSIGNED")
    return text_of(part) if is_plain else f"{label}: {text_of(part)}"
