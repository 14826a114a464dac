"""How fast each kind of file is read, and in how much memory. CDR's abstracts fill the files."""

import csv
import json
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from xml.sax.saxutils import escape

import openpyxl
import pyarrow as pa
from pyarrow import parquet

from spacy_docrel.formats.files.source import ReadOptions
from spacy_docrel.formats.inputs import read_documents
from spacy_docrel.formats.report import Report

from .measure import Row, docrel, rate, repeated, seconds, test_set

Articles = Sequence[tuple[str, ...]]

_HEADER = ("pmid", "title", "abstract")
_TEMPLATES = {
    "in.nbib": "PMID- {}\nTI  - {}\nAB  - {}\n\n",
    "in.ris": "TY  - JOUR\nAN  - {}\nTI  - {}\nAB  - {}\nER  - \n\n",
    "in.xml": "<PubmedArticle><MedlineCitation><PMID>{}</PMID><Article><ArticleTitle>{}"
    "</ArticleTitle><Abstract><AbstractText>{}</AbstractText></Abstract></Article>"
    "</MedlineCitation></PubmedArticle>\n",
}


def reading(n_docs: int, folder: Path, gpu_id: int) -> Iterator[Row]:
    records = repeated(test_set("cdr"), n_docs)
    # Each text differs, so that no format can store a repeated one once.
    articles = [(own.id, *f"{own.text} {own.id}".split("\n")) for own in records]
    for name, write in _WRITERS.items():
        write(articles, path := folder / name)
        documents = read_documents([path], ReadOptions(), Report())
        elapsed = seconds(partial(deque, documents, maxlen=0))
        _, memory = docrel("convert", path, "-o", folder / "out.tsv")
        yield Row("", f"cdr, {n_docs:,}", f"reading `{path.suffix}`", rate(n_docs, elapsed), memory)


def _csv(articles: Articles, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([_HEADER, *articles])


def _workbook(articles: Articles, path: Path) -> None:
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for row in (_HEADER, *articles):
        sheet.append(row)
    workbook.save(path)


def _parquet(articles: Articles, path: Path) -> None:
    parquet.write_table(pa.table([*zip(*articles, strict=True)], names=_HEADER), path)


def _json_lines(articles: Articles, path: Path) -> None:
    lines = (json.dumps(dict(zip(_HEADER, own, strict=True))) + "\n" for own in articles)
    path.write_text("".join(lines))


def _citations(articles: Articles, path: Path) -> None:
    text = "".join(_TEMPLATES[path.name].format(*map(escape, own)) for own in articles)
    is_xml = path.suffix == ".xml"
    path.write_text(f"<PubmedArticleSet>{text}</PubmedArticleSet>" if is_xml else text, "utf-8")


_WRITERS: dict[str, Callable[[Articles, Path], None]] = {
    "in.csv": _csv,
    "in.xlsx": _workbook,
    "in.parquet": _parquet,
    "in.jsonl": _json_lines,
    **dict.fromkeys(_TEMPLATES, _citations),
}
