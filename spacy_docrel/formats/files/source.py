"""A file being read, and the way a reader goes through its documents."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TextIO
from xml.etree import ElementTree

from spacy.vocab import Vocab

from ...errors import DocRelError
from ..record import Record
from ..report import Report
from .opening import DEFAULT_ENCODING, NOT_XML, bare_name, open_text

# A line, or a file that is one document. Past this it is not even read to its end.
MAX_CHARACTERS = 2**26
_START = 2**18
# What a document of the wrong shape raises on its way through a reader.
_MISSHAPEN = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    encoding: str = DEFAULT_ENCODING
    layers: Sequence[str] = ()
    text_columns: Sequence[str] = ()
    id_column: str | None = None


@dataclass(frozen=True)
class Source:
    path: Path
    options: ReadOptions
    report: Report
    vocab: Vocab | None = field(default=None, repr=False)  # for the Docs of a .spacy file
    name: str | None = None  # where other files have the same
    # The citations, by PMID and version, that another file revises or deletes.
    outdated: Collection[tuple[int, int]] = ()

    @property
    def stem(self) -> str:
        """What a document is called that has no ID but its file."""
        return self.name or bare_name(self.path)

    def open(self, newline: str | None = None) -> AbstractContextManager[TextIO]:
        return open_text(self.path, self.options.encoding, newline)

    def beside(self, name: str) -> "Source":
        return Source(self.path.with_name(name), self.options, self.report)

    def start(self) -> str:
        """Return enough of the file to tell its format by."""
        with self.open() as file:
            return file.read(_START)

    def text(self, newline: str | None = None) -> str:
        with self.open(newline) as file:
            return _within_limit(file.read(MAX_CHARACTERS + 1), self.path)

    def lines(self) -> Iterator[tuple[str, str]]:
        """Yield each line's place, and the line."""
        name = str(self.path)
        with self.open() as file:
            for number, line in enumerate(iter(partial(file.readline, MAX_CHARACTERS + 1), ""), 1):
                place = f"{name}:{number}"
                yield place, _within_limit(line, place)

    def filled_lines(self) -> Iterator[tuple[str, str]]:
        return ((place, line) for place, line in self.lines() if line.strip())

    @contextmanager
    def read_by_library(self, kind: str) -> Iterator[None]:
        """Libraries raise errors of every class for a file that is damaged or of another kind."""
        try:
            yield
        except (DocRelError, MemoryError):
            raise
        except Exception as error:
            raise DocRelError(
                f"{self.path}: cannot read this as {kind} ({error!s:.200}). Save it again, "
                "without a password."
            ) from error

    def records[T](
        self, items: Iterable[tuple[str, T]], build: Callable[[T, str], Record | None], needs: str
    ) -> Iterator[Record]:
        """Build a record from each item at its place, or refuse that item alone.
        `needs` says what a document of this format has."""
        for place, item in items:
            try:
                if record := build(item, place):
                    _check(record)
            except DocRelError as error:
                self.report.refuse(str(error), _plain(item))
            except _MISSHAPEN as error:
                problem = f"{place}: cannot read this document ({error!r:.200}). It needs {needs}."
                self.report.refuse(problem, _plain(item))
            else:
                yield from [record] if record else []


class Meter:
    """Stands between a file and its parser, and stops at a document that would fill the memory."""

    def __init__(self, file: TextIO, source: Source) -> None:
        self._file, self._path = file, source.path
        self._number, self._n_characters = 1, 0

    def read(self, size: int = 2**14) -> str:
        if self._n_characters > MAX_CHARACTERS:
            raise self.too_large(f"{MAX_CHARACTERS:,} characters")
        block = self._file.read(size)
        self._n_characters += len(block)
        return block

    def next_document(self) -> None:
        self._number, self._n_characters = self._number + 1, 0

    def too_large(self, limit: str) -> DocRelError:
        place = f"{self._path}, document {self._number}"
        return DocRelError(f"{place}: this has over {limit}. Split it.")


def other_format(source: Source, names: Collection[str]) -> DocRelError:
    return DocRelError(
        f"{source.path}: this file has no `{'` or `'.join(names)}`, so it is in another format. "
        "Name that with --from, or the key of its texts with --text-column."
    )


def _check(record: Record) -> None:
    names = {mention.label for mention in record.mentions}
    names.update(name for r in record.relations or () for name in (r.label, r.head.id, r.tail.id))
    if not all(NOT_XML.sub("", name).strip() for name in names):
        raise ValueError("a label or an ID is blank")
    if not all(mention.start < mention.end for mention in record.mentions):
        raise ValueError("a mention has no text")


def _within_limit(text: str, place: object) -> str:
    if len(text) > MAX_CHARACTERS:
        raise DocRelError(f"{place}: this has over {MAX_CHARACTERS:,} characters. Split it.")
    return text


def _plain(item: object) -> object:
    """Return the item as values that JSON can write, if it is not nested too deeply for that."""
    try:
        if isinstance(item, ElementTree.Element):
            return ElementTree.tostring(item, encoding="unicode")
        return json.loads(json.dumps(item, default=str))
    except (RecursionError, TypeError):
        return None
