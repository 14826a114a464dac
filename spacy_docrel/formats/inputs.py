"""From the files, folders and archives that users name to the documents in them."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from spacy.vocab import Vocab

from ..errors import DocRelError
from .document_ids import distinct_names, noting_clashes
from .files.archives import is_archive, unpacked
from .files.folders import files_under, size_of
from .files.source import ReadOptions, Source
from .inception_project import project_files
from .literature.revisions import outdated_citations
from .recognition import (
    RELATIONS,
    format_by_name,
    input_format,
    is_about_its_folder,
    opens_documents,
)
from .record import Document, count
from .registry import READERS, choose
from .report import Report

# An INCEpTION project is a zip of zips.
_MAX_NESTING = 2


class InputFile(NamedTuple):
    path: Path
    is_named: bool  # by the user, and not just found in a folder
    name: str  # for the documents that have no ID
    outdated: frozenset[tuple[int, int]]  # as in a `Source`
    skipped_as: str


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
    every = [file for files in found for file in files]
    names, outdated = iter(distinct_names(every)), outdated_citations(every)
    return [
        [
            InputFile(file, file == path, next(names), outdated.get(file, frozenset()), reason)
            for file, reason in files.items()
        ]
        for path, files in zip(paths, found, strict=True)
    ]


def _files_of(path: Path) -> dict[Path, str]:
    """Return each file, with the reason to skip it if there is one."""
    if not path.exists():
        raise DocRelError(f"{path}: there is no such file or folder.")
    return project_files(files_under(path)) if path.is_dir() else {path: ""}


def read_files(
    files: Iterable[InputFile], options: ReadOptions, report: Report, vocab: Vocab | None = None
) -> Iterator[Document]:
    if options.format:
        choose(READERS, options.format, "read")
    for file in files:
        for document in _read_file(file, Source(file.path, options, report, vocab)):
            report.totals.update(count(document))
            yield document


def _read_file(file: InputFile, within: Source, nesting: int = 0) -> Iterator[Document]:
    """A file that breaks off still gives the documents before the damage."""
    source = replace(within, path=file.path, name=file.name, outdated=file.outdated)
    report, n_read = source.report, 0
    try:
        if file.skipped_as:
            report.note(file.skipped_as, file.path)
        elif not os.path.isfile(file.path):  # noqa: PTH113 (Path's may raise)
            raise DocRelError(
                f"{file.path}: cannot read this. It is a folder without permission, a broken "
                "link, or no plain file. Mend or remove it."
            )
        elif is_archive(source.path):
            yield from _read_archive(source, nesting)
        elif name := _named_format(source) if file.is_named else _found_format(source):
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
        for file in list_files([folder])[0]:
            yield from _read_file(file, source, nesting + 1)
        del source.report.archives[str(folder)]


def _named_format(source: Source) -> str:
    name = source.options.format or input_format(source) or format_by_name(source)
    if name == RELATIONS:
        raise DocRelError(
            f"{source.path}: a table of relations has no documents to read. Give the corpus, or "
            "predictions as .spacy, .xml or .pubtator."
        )
    if not name and not size_of(source.path):
        raise DocRelError(f"{source.path}: this file is empty. Export it again.")
    if name not in READERS:
        raise DocRelError(
            f"{source.path}: cannot tell its format. Give it with --from: {', '.join(READERS)}. "
            "If it is JSON with plain texts, name their key with --text-column."
        )
    return name


def _found_format(source: Source) -> str | None:
    if is_about_its_folder(source.path):
        source.report.note("Files skipped as notes about their folder", source.path)
        return None
    name, wanted = input_format(source), source.options.format
    if name is None or name == RELATIONS or (wanted == "brat" and name != "brat"):
        source.report.note("Files skipped as not in a known format", source.path)
        return None
    if (name, wanted) == ("brat", "text"):
        return wanted if source.path.suffix == ".txt" else None
    return (wanted or name) if opens_documents(source.path, name) else None
