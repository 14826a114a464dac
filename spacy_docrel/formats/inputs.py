"""From the files, folders and archives that users name to the documents in them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from spacy.vocab import Vocab

from ..errors import DocRelError
from .document_ids import distinct_names, noting_clashes
from .files.archives import is_archive, unpacked
from .files.source import ReadOptions, Source
from .inception import project_files
from .record import Document, count
from .registry import READERS, TABLE, choose, input_format, opens_documents
from .report import Report

# An INCEpTION project is a zip of zips.
_MAX_NESTING = 2


class InputFile(NamedTuple):
    path: Path
    is_named: bool  # by the user, and not just found in a folder
    name: str  # for the documents that have no ID


def read_documents(
    paths: Sequence[Path], options: ReadOptions, report: Report, vocab: Vocab | None = None
) -> Iterator[Document]:
    def documents() -> Iterator[Document]:
        for path, files in zip(paths, list_files(paths), strict=True):
            files_before = report.totals["files"]
            yield from read_files(files, options, report, vocab)
            if report.totals["files"] == files_before:
                raise DocRelError(nothing_to_read(path))

    return noting_clashes(documents(), report)


def nothing_to_read(path: object) -> str:
    return f"{path}: no file in this folder is in a known format: {', '.join(READERS)}."


def list_files(paths: Sequence[Path]) -> list[list[InputFile]]:
    """Return the files of each input."""
    found = [_files_of(path) for path in paths]
    names = iter(distinct_names([file for files in found for file in files]))
    return [
        [InputFile(file, file == path, next(names)) for file in files]
        for path, files in zip(paths, found, strict=True)
    ]


def _files_of(path: Path) -> list[Path]:
    if not path.exists():
        raise DocRelError(f"{path}: there is no such file or folder.")
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file() and not any(part[0] == "." for part in file.relative_to(path).parts)
    ]
    return project_files(path, files) if any(path.glob("exportedproject*.json")) else files


def read_files(
    files: Iterable[InputFile], options: ReadOptions, report: Report, vocab: Vocab | None = None
) -> Iterator[Document]:
    if options.format:
        choose(READERS, options.format, "read")
    for path, is_named, name in files:
        for document in _read_file(Source(path, options, report, vocab, name), is_named):
            report.totals.update(count(document))
            yield document


def _read_file(source: Source, is_named: bool, nesting: int = 0) -> Iterator[Document]:
    """A file that breaks off still gives the documents before the damage."""
    report, n_read = source.report, 0
    try:
        if is_archive(source.path):
            yield from _read_archive(source, nesting)
        elif name := _named_format(source) if is_named else _found_format(source):
            report.totals["files"] += 1
            for document in READERS[name](source):
                n_read += 1
                yield document
    except DocRelError as error:
        report.totals["files"] += 1
        rest = f" Only its first {n_read:,} documents were read." * (
            report.sets_aside and n_read > 0
        )
        report.refuse(f"{error}{rest}")


def _read_archive(source: Source, nesting: int) -> Iterator[Document]:
    if nesting >= _MAX_NESTING:
        raise DocRelError(f"{source.path}: archives are nested too deeply. Unpack the outer one.")
    with unpacked(source.path) as folder:
        source.report.archives[str(folder)] = str(source.path)
        for path, _, name in list_files([folder])[0]:
            yield from _read_file(replace(source, path=path, name=name), False, nesting + 1)
        del source.report.archives[str(folder)]


def _named_format(source: Source) -> str:
    name = source.options.format or input_format(source)
    if name == TABLE:
        raise DocRelError(
            f"{source.path}: a table has no documents to read. Give the corpus, or predictions "
            "as .spacy, .xml or .pubtator. From INCEpTION, export UIMA CAS JSON or XMI."
        )
    if name not in READERS:
        raise DocRelError(
            f"{source.path}: cannot tell its format. Give it with --from: {', '.join(READERS)}."
        )
    return name


def _found_format(source: Source) -> str | None:
    name, wanted = input_format(source), source.options.format
    if name is None or name == TABLE or (wanted == "brat" and name != "brat"):
        source.report.note("Files skipped as not in a known format", source.path)
        return None
    if (name, wanted) == ("brat", "text"):
        return wanted if source.path.suffix == ".txt" else None
    return (wanted or name) if opens_documents(source.path, name) else None
