"""The JSON of Europe PMC's search."""

import html
import re
from collections.abc import Iterator
from functools import partial

from ..files.json_objects import Json, json_objects, string
from ..files.source import Source
from ..record import Record
from .articles import article

# Only these are tags. In "p<0.05, n>3" nothing is.
_TAG = re.compile(
    r"</?(?:(p|br|h\d|title|sec|div|li|ul|ol)|[ibu]|su[bp]|em|strong|span|a|italic|bold|sc|mml:\w+)"
    r"(?: [\w:-]+=[^<>]*)? ?/?>"
)
_HEADING = re.compile(r"<h\d>([^<>]*?)[.: ]*</h\d>")


def read(source: Source) -> Iterator[Record]:
    results = json_objects(source, ["source"], max_lists=2)
    return source.records(results, partial(_record, source), "an `id` and a `title`")


def _record(source: Source, result: Json, place: str) -> Record:
    if not (abstract := result.get("abstractText") or ""):
        source.report.note("Results with only a title (resultType=core adds abstracts)", place)
    journal = result.get("journalInfo", {}).get("journal", {}).get("title")
    return article(
        string(str(result["id"])),
        # Its titles have their tags escaped.
        [_plain(html.unescape(result.get("title") or "")), _plain(abstract)],
        year=str(result.get("pubYear", "")),
        journal=string(journal or result.get("journalTitle", "")),
        doi=string(result.get("doi", "")),
    )


def _plain(markup: str) -> str:
    labelled = _HEADING.sub(r" \1: ", string(markup))
    return html.unescape(_TAG.sub(lambda tag: " " if tag[1] else "", labelled))
