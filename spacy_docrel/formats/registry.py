"""The supported formats, and how a file's format is told."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from ..errors import DocRelError
from . import (
    articles,
    bioc_reader,
    bioc_writer,
    brat_reader,
    brat_writer,
    docbin,
    docred,
    drugprot,
    gda,
    inception,
    label_studio,
    prodigy,
    pubtator,
    table,
    text,
)
from .files.opening import format_suffix
from .files.source import Source
from .record import Document
from .report import Report

T = TypeVar("T")

READERS: dict[str, Callable[[Source], Iterator[Document]]] = {
    "pubtator": pubtator.read,
    "brat": brat_reader.read,
    "bioc": bioc_reader.read,
    "pubtator3": bioc_reader.read,
    "gda": gda.read,
    "docred": docred.read,
    "drugprot": drugprot.read,
    "prodigy": prodigy.read,
    "label-studio": label_studio.read,
    "inception": inception.read,
    "spacy": docbin.read,
    "text": text.read,
    "jsonl": prodigy.read_texts,
    "pubmed": articles.read_pubmed,
    "jats": articles.read_jats,
}
# "spacy" takes Docs, and the others records.
WRITERS: dict[str, Callable[[Iterable[Any], Path, Report], None]] = {
    "pubtator": pubtator.write,
    "brat": brat_writer.write,
    "bioc": bioc_writer.write,
    "prodigy": prodigy.write,
    "label-studio": label_studio.write,
    "spacy": docbin.write,
    "tsv": partial(table.write, delimiter="\t"),
    "csv": partial(table.write, delimiter=","),
    "jsonl": table.write_json_lines,
}
# What `input_format` says of a table of relations, and of a file that is read through another.
TABLE, COMPANION = "table", "companion"

_BY_SUFFIX = {
    ".pubtator": "pubtator",
    ".ann": "brat",
    ".spacy": "spacy",
    ".biocxml": "bioc",
    ".biocjson": "bioc",
    ".xml": "bioc",
    ".tsv": "tsv",
    ".csv": "csv",
    ".jsonl": "jsonl",
}
_BY_XML_ROOT = {
    "collection": "bioc",
    "PubmedArticleSet": "pubmed",
    "article": "jats",
    "pmc-articleset": "jats",
    "XMI": "inception",
    "typeSystemDescription": COMPANION,
}
# The first that fits wins.
_BY_JSON_KEY = {
    "%TYPES|%FEATURE_STRUCTURES": "inception",
    "vertexSet|sents": "docred",
    "passages|PubTator3|documents": "bioc",
    "_input_hash|_task_hash": "prodigy",
    "head_text": TABLE,
    "from_name|annotation_id|inner_id|was_cancelled": "label-studio",
    "spans|relations|answer": "prodigy",
}


def input_format(source: Source) -> str | None:
    suffix = format_suffix(source.path)
    if gda.recognise(source.path):
        return "gda"
    if drugprot.tables_of(source.path):
        return "drugprot"
    if suffix == ".txt":
        if source.path.with_suffix(".ann").is_file():
            return "brat"
        # PubTator files are usually called .txt.
        return "pubtator" if pubtator.recognise(source.start()) else "text"
    if suffix in (".xml", ".nxml", ".xmi"):
        root = re.search(r"<(?:\w+:)?([\w-]+)", re.sub(r"(?s)<!--.*?-->", "", source.start()))
        return _BY_XML_ROOT.get(root[1] if root else "")
    if suffix in (".json", ".jsonl", ".ndjson"):
        return _json_format(source.start(), is_lines=suffix != ".json")
    return TABLE if suffix in (".tsv", ".csv") else _BY_SUFFIX.get(suffix)


def _json_format(start: str, *, is_lines: bool) -> str | None:
    for keys, name in _BY_JSON_KEY.items():
        if re.search(rf'"({keys})"\s*:', start):
            return name
    if is_lines or "".join(start.split()) == "[]":
        return "jsonl"
    # Tasks that nobody has worked on have only their data.
    if re.search(r'"data"\s*:\s*{', start):
        return "label-studio"
    return "jsonl" if re.search(r'"(text|title|abstract)"\s*:', start) else None


def opens_documents(path: Path, name: str) -> bool:
    """Of the files that hold one set of documents together, tell the one to read them through."""
    by_format = {
        "brat": path.suffix == ".ann",
        "gda": path.name == gda.ABSTRACTS,
        "drugprot": name == "drugprot" and path == (drugprot.tables_of(path) or {})["abstracts"],
        COMPANION: False,
    }
    return by_format.get(name, True)


def output_format(path: Path) -> str:
    if not path.suffix:
        return "brat"
    suffix = format_suffix(path)
    if suffix == ".json" and "bioc" in path.name.lower():
        return "bioc"
    if suffix not in _BY_SUFFIX or suffix == ".ann":
        raise DocRelError(
            f"{path}: cannot tell what to write from this name. End it in .tsv, .csv, .jsonl, "
            ".pubtator, .xml or .spacy, name a folder for brat, or give the format with --to: "
            f"{', '.join(WRITERS)}."
        )
    return _BY_SUFFIX[suffix]


def choose(options: Mapping[str, T], name: str, verb: str) -> T:
    if name not in options:
        raise DocRelError(f"Cannot {verb} the format {name!r}. Choose from: {', '.join(options)}.")
    return options[name]
