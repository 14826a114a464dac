"""The supported formats, and how a file's format is told."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import DocRelError
from ..files import format_suffix
from . import brat_reader, brat_writer, docbin, docred, gda, pubtator, table, text
from .record import Record, from_doc, to_doc
from .report import Report

Reader = Callable[[Path, Language, str, Report], Iterator[Doc]]
Writer = Callable[[Iterable[Doc], Path, Report], None]


@dataclass(frozen=True)
class Format:
    suffixes: tuple[str, ...]
    read: Reader | None = None
    write: Writer | None = None


def _reader(read: Callable[[Path, str, Report], Iterator[Record]]) -> Reader:
    return lambda path, nlp, encoding, report: (
        to_doc(r, nlp) for r in read(path, encoding, report)
    )


def _writer(write: Callable[[Iterable[Record], Path, Report], None]) -> Writer:
    return lambda docs, path, report: write(
        (from_doc(d, n) for n, d in enumerate(docs, 1)), path, report
    )


FORMATS = {
    "pubtator": Format((".pubtator",), _reader(pubtator.read), _writer(pubtator.write)),
    "brat": Format((".ann",), _reader(brat_reader.read), _writer(brat_writer.write)),
    "gda": Format((), read=_reader(gda.read)),
    "docred": Format((".json",), read=_reader(docred.read)),
    "spacy": Format((".spacy",), docbin.read, docbin.write),
    "text": Format((".txt",), read=_reader(text.read)),
    "tsv": Format((".tsv",), write=_writer(partial(table.write, delimiter="\t"))),
    "csv": Format((".csv",), write=_writer(partial(table.write, delimiter=","))),
}
READERS = {name: known.read for name, known in FORMATS.items() if known.read}
WRITERS = {name: known.write for name, known in FORMATS.items() if known.write}


def input_format(path: Path, encoding: str) -> str | None:
    if gda.recognise(path):
        return "gda"
    name = _format_by_suffix(path)
    if name == "docred" and not docred.recognise(path, encoding):
        return None
    if name == "text" and path.with_suffix(".ann").is_file():
        return "brat"
    # PubTator files are usually called .txt.
    if name == "text" and pubtator.recognise(path, encoding):
        return "pubtator"
    return name if name in READERS else None


def opens_documents(path: Path, name: str) -> bool:
    """Of the files that hold one set of documents together, tell the one to read them through."""
    return {"brat": path.suffix == ".ann", "gda": path.name == gda.ABSTRACTS}.get(name, True)


def output_format(path: Path) -> str:
    name = _format_by_suffix(path) if path.suffix else "brat"
    if name not in WRITERS or path.suffix == ".ann":
        raise DocRelError(
            f"{path}: cannot tell what to write from this name. End it in .pubtator, .spacy, .tsv "
            "or .csv, name a folder for brat, or give the format with --to."
        )
    return name


def _format_by_suffix(path: Path) -> str | None:
    suffix = format_suffix(path)
    return next((name for name, known in FORMATS.items() if suffix in known.suffixes), None)
