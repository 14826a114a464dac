"""Telling a file's format from its name and from how it starts."""

import re
from functools import partial
from pathlib import Path

from ..errors import DocRelError
from . import brat_reader, drugprot, gda, pubtator, table
from .files.json_objects import keys_in
from .files.opening import format_suffix
from .files.parquet import parquet_columns
from .files.sheets import first_header
from .files.source import Source
from .literature import citations, fields

# What `input_format` says of a table of relations, and of a file that is read through another.
RELATIONS, COMPANION = "relations", "companion"

_BY_SUFFIX = {
    ".pubtator": "pubtator",
    ".spacy": "spacy",
    ".biocxml": "bioc",
    ".biocjson": "bioc",
    ".nbib": "medline",
    ".medline": "medline",
    ".ris": "ris",
    ".pdf": "pdf",
    ".docx": "docx",
    ".md": "text",
    ".markdown": "text",
    **dict.fromkeys(brat_reader.SUFFIXES, "brat"),
}
_TABLES = {".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".xlsx": "xlsx", ".parquet": "parquet"}
# These tell of a folder's documents, and are none of them.
_ABOUT_A_FOLDER = re.compile(
    r"(?i)(?:readme|licen[cs]e|changelog|contributing)\b.*\.(?:md|markdown)"
)
_JSON_LINES = (".jsonl", ".ndjson")
_SAVE_AS = {".xls": ".xlsx", ".ods": ".xlsx", ".doc": ".docx", ".odt": ".docx", ".bib": "RIS"}
_BY_XML_ROOT = {
    "collection": "bioc",
    "PubmedArticleSet": "pubmed",
    "PubmedArticle": "pubmed",
    "article": "jats",
    "pmc-articleset": "jats",
    "XMI": "inception",
    "typeSystemDescription": COMPANION,
}
# The first format whose keys are all there wins.
_BY_KEYS = [
    ("inception", "%TYPES"),
    ("inception", "%FEATURE_STRUCTURES"),
    ("docred", "vertexSet"),
    ("docred", "sents"),
    ("bigbio", "passages document_id"),
    ("bioc", "passages"),
    ("bioc", "PubTator3"),
    ("bioc", "documents source"),
    ("europepmc", "resultList"),
    ("prodigy", "_input_hash"),
    ("prodigy", "_task_hash"),
    ("prodigy", "text spans relations"),
    (RELATIONS, "head_text"),
    *(("label-studio", key) for key in ("from_name", "annotation_id", "inner_id", "was_cancelled")),
    ("pubannotation", "denotations"),
    ("pubannotation", "sourcedb text"),
    ("ubiai", "document tokens"),
    ("ubiai", "document annotation"),
    ("dygie", "sentences doc_key"),
    ("dygie", "sentences ner"),
    ("doccano", "entities start_offset"),
    ("spert", "tokens entities"),
    ("doccano", "text entities"),
    *(("prodigy", key) for key in ("spans", "relations", "answer")),
]


def input_format(source: Source) -> str | None:
    suffix = format_suffix(source.path)
    if gda.recognise(source.path):
        return "gda"
    if drugprot.tables_of(source.path):
        return "drugprot"
    if suffix == ".txt":
        return "brat" if brat_reader.annotation_files(source.path) else _text_format(source)
    if suffix in (".xml", ".nxml", ".xmi"):
        root = re.search(r"<(?:\w+:)?([\w-]+)", re.sub(r"(?s)<!--.*?-->", "", source.start()))
        return _BY_XML_ROOT.get(root[1] if root else "")
    # Label Studio names the files in its storage by number.
    if suffix in (".json", *_JSON_LINES) or source.path.name.isdecimal():
        return _json_format(source)
    return _table_format(source, _TABLES[suffix]) if suffix in _TABLES else _BY_SUFFIX.get(suffix)


def format_by_name(source: Source) -> str | None:
    """Of a file that shows no format, return the one whose reader can best say what it lacks."""
    suffix = format_suffix(source.path)
    if suffix in _SAVE_AS:
        raise DocRelError(f"{source.path}: cannot read this format. Save it as {_SAVE_AS[suffix]}.")
    return _TABLES.get(suffix)


def is_about_its_folder(path: Path) -> bool:
    return _ABOUT_A_FOLDER.fullmatch(path.name) is not None


def opens_documents(path: Path, name: str) -> bool:
    """Of the files that hold one set of documents together, tell the one to read them through."""
    if name == "brat":
        return [path] == brat_reader.annotation_files(path)[:1]
    if name == "drugprot":
        return path == (drugprot.tables_of(path) or {})["abstracts"]
    return path.name == gda.ABSTRACTS if name == "gda" else name != COMPANION


def _text_format(source: Source) -> str:
    """Much is saved as .txt that is not running text."""
    start = source.start()
    if pubtator.recognise(start):
        return "pubtator"
    if name := citations.recognise(start):
        return name
    if re.match(r'\s*(?:\[\s*)?{\s*"[^"]*"\s*:', start):
        return _json_format(source) or "jsonl"
    first_line = start.lstrip().partition("\n")[0]
    least = 1 if source.options.text_columns else 2
    is_header = (fields.header_fit(source.options, first_line.split(own)) for own in "\t,;")
    return "tsv" if max(is_header) >= least else "text"


def _table_format(source: Source, name: str) -> str | None:
    fit = partial(fields.header_fit, source.options)
    if name == "parquet":
        header = parquet_columns(source)
        if by_keys := _format_with_keys({*header}):
            return by_keys
    elif name == "tsv" and source.start().startswith("#FORMAT=WebAnno"):
        return "webanno"
    else:
        header = first_header(source, lambda cells: max(fit(cells), table.header_fit(cells)))
    return RELATIONS if table.header_fit(header) else name if fit(header) else None


def _json_format(source: Source) -> str | None:
    start = source.start()
    keys = keys_in(start)
    if name := _format_with_keys(keys):
        return name
    if re.search(r'"labels?"\s*:\s*\[\s*\[\s*\d', start):
        return "doccano"
    if format_suffix(source.path) in _JSON_LINES or "".join(start.split()) == "[]":
        return "jsonl"
    # Tasks that nobody has worked on have only their data.
    if re.search(r'"data"\s*:\s*{', start):
        return "label-studio"
    return "jsonl" if fields.header_fit(source.options, [*keys]) else None


def _format_with_keys(keys: set[str]) -> str | None:
    return next((name for name, own in _BY_KEYS if keys.issuperset(own.split())), None)
