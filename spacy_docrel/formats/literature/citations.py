"""MEDLINE and RIS, in which PubMed and reference managers save citations: a tag on each line."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from ...errors import DocRelError
from ..files.source import MAX_CHARACTERS, Source, other_format
from ..record import Record
from .articles import article

Citation = dict[str, list[str]]

_MEDLINE_START = re.compile(r"\A\s*(?:PMID- *\d|PMC - *PMC)")
_MEDLINE_TAG = re.compile(r"(?=.{4}[-–])([A-Z][A-Z\d]+)\s*[-–](.*)")
_RIS_START = re.compile(r"(?m)^TY( {1,2})- +[A-Za-z]+ *$")
_RIS_PREAMBLE = 1_000
_NEEDS = "a title or an abstract"


def recognise(start: str) -> str | None:
    if _MEDLINE_START.match(start):
        return "medline"
    return "ris" if _RIS_START.search(start, 0, _RIS_PREAMBLE) else None


def read_medline(source: Source) -> Iterator[Record]:
    if not (first := _MEDLINE_TAG.match(source.start().lstrip())):
        raise other_format(source, ["PMID"])
    # PubMed Central's records start with PMC, and have their PMID further down.
    citations = _citations(source, _MEDLINE_TAG, first[1], None)
    return source.records(citations, partial(_medline_record, source), _NEEDS)


def read_ris(source: Source) -> Iterator[Record]:
    if not (first := _RIS_START.search(source.start())):
        raise other_format(source, ["TY  -"])
    tagged = re.compile(rf"([A-Z][A-Z\d])\s{{{len(first[1])}}}[-–](?!\S)(.*)")
    citations = _citations(source, tagged, "TY", "ER")
    named = ((place, (number, own)) for number, (place, own) in enumerate(citations, start=1))
    return source.records(named, lambda own, place: _ris_record(source, *own, place), _NEEDS)


def _citations(
    source: Source, tagged: re.Pattern[str], first_tag: str, last_tag: str | None
) -> Iterator[tuple[str, Citation]]:
    """A line without a tag goes on with the one before."""
    citation: Citation = defaultdict(list)
    start, tag, size = "", "", 0
    for place, line in source.filled_lines():
        # Files that were joined have a byte-order mark at each seam.
        match = tagged.match(line := line.lstrip("\ufeff").rstrip())
        if match and match[1] == first_tag:
            yield from [(start, citation)] if citation else []
            citation, start, size = defaultdict(list), place, 0
        elif not citation or last_tag in citation:
            if match:
                source.report.note("Lines skipped, as they are in no citation", place)
            continue
        if (size := size + len(line)) > MAX_CHARACTERS:
            raise DocRelError(f"{start}: this has over {MAX_CHARACTERS:,} characters. Split it.")
        tag, value = match.groups() if match else (tag, line)
        citation[tag].append(value.strip())
    yield from [(start, citation)] if citation else []


def _medline_record(source: Source, citation: Citation, place: str) -> Record:
    value = partial(_value, citation)
    if value("AB") and value("OAB"):
        source.report.note("Citations with further abstracts, which were skipped", place)
    title = value("TT") if value("TI") == "[Not Available]." else ""
    doi = re.search(r"(10\.\S+) \[doi]", f"{value('AID')} {value('LID')}")
    return article(
        (value("PMID", "PMC").split() or [source.stem])[0],
        [title or value("TI", "TT", "BTI"), value("AB", "OAB").removeprefix("UNLABELLED: ")],
        year=value("DP"),
        journal=value("JT", "TA"),
        doi=doi[1] if doi else "",
    )


def _ris_record(source: Source, number: int, citation: Citation, place: str) -> Record | None:
    value = partial(_value, citation)
    if "ER" not in citation:
        source.report.note("Citations without their last line, which may be cut off", place)
    record = article(
        "",
        [value("TI", "T1", "CT", "BT"), value("AB", "N2")],
        year=value("PY", "Y1", "DA"),
        journal=value("JF", "T2", "JO", "JA", "J2"),
        doi=value("DO"),
    )
    if not record.text:
        source.report.note("Documents skipped, as they have no text", place)
        return None
    record.id = value("AN", "ID") or record.metadata.get("doi") or f"{source.stem}-{number}"
    return record


def _value(citation: Citation, *tags: str) -> str:
    """Return that of the first tag that has any."""
    return next(filter(None, (" ".join(citation.get(tag, ())).strip() for tag in tags)), "")
