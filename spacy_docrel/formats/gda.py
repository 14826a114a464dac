"""GDA's own layout: a folder with abstracts.txt, anns.txt and labels.csv."""

import csv
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from ..errors import DocRelError
from .files.opening import open_text
from .files.source import Source
from .pubtator import Article, article_record
from .record import Record

ABSTRACTS, _MENTIONS, _LABELS = FILES = ("abstracts.txt", "anns.txt", "labels.csv")
_LABEL = "GDA"
_HEADER = "pmid,geneId,diseaseId,label"


def recognise(path: Path) -> bool:
    return path.name in FILES and all(path.with_name(name).is_file() for name in FILES[:2])


def read(source: Source) -> Iterator[Record]:
    """The source is any of the three files. Without labels.csv, the relations are not annotated."""
    path, encoding = source.path, source.options.encoding
    articles = _articles(path.with_name(ABSTRACTS), encoding)
    for place, article, columns in _rows(path.with_name(_MENTIONS), "\t", articles, encoding):
        if len(columns) < 4 or not (columns[0].isdecimal() and columns[1].isdecimal()):
            raise DocRelError(
                f"{place}: a mention has the tab-separated columns PMID, start, end, text, type "
                "and concept. Correct this line."
            )
        article.mentions.append((place, columns))
    labels = path.with_name(_LABELS)
    is_annotated = labels.is_file()
    for place, article, columns in _rows(labels, ",", articles, encoding) if is_annotated else ():
        if len(columns) != 3 or columns[2] not in ("0", "1"):
            raise DocRelError(
                f"{place}: expected {_HEADER}, with a label of 0 or 1. Correct this line."
            )
        if columns[2] == "1":
            article.relations.append((place, [_LABEL, *columns[:2]]))

    def build(name: str, place: str) -> Record:
        record = article_record(articles[name], source.report)
        return record if is_annotated else replace(record, relations=None)

    names = ((f"{path.parent}, article {name}", name) for name in articles)
    return source.records(names, build, "a type for each mention, and IDs for each label")


def _articles(path: Path, encoding: str) -> dict[str, Article]:
    articles: dict[str, Article] = {}
    with open_text(path, encoding) as file:
        for is_blank, block in groupby(enumerate(file, start=1), lambda line: line[1].isspace()):
            if is_blank:
                continue
            numbers, (name, *passages) = zip(*block, strict=True)
            name = name.strip()
            if not name.isdecimal() or len(passages) not in (1, 2) or name in articles:
                raise DocRelError(
                    f"{path}:{numbers[0]}: an article is a new PMID, a title and an abstract, each "
                    "on one line, and then a blank line. Correct this one."
                )
            articles[name] = Article(name, *(passage.rstrip("\n") for passage in passages))
    return articles


def _rows(
    path: Path, delimiter: str, articles: dict[str, Article], encoding: str
) -> Iterator[tuple[str, Article, list[str]]]:
    # Quotes in a mention are part of its text.
    quote = None if delimiter == "\t" else '"'
    with open_text(path, encoding) as file:
        for number, row in enumerate(csv.reader(file, delimiter=delimiter, quotechar=quote), 1):
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if not cells or ",".join(cells).casefold() == _HEADER.casefold():
                continue
            if cells[0] not in articles:
                raise DocRelError(
                    f"{path}:{number}: {ABSTRACTS} has no article {cells[0][:60]!r}. Add it, or "
                    f"correct this line: it has a PMID first, and {delimiter!r} between columns."
                )
            yield f"{path}:{number}", articles[cells[0]], cells[1:]
