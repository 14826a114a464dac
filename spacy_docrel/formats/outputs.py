"""Where documents are written to."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..document.coverage import EVERYTHING
from .files.opening import check_target, replacing
from .record import Document, Record, as_records
from .registry import WRITERS, choose, output_format
from .report import Report


class _Loss(NamedTuple):
    """Something that some formats cannot hold."""

    formats: Collection[str]
    applies: Callable[[Record], bool]
    note: str


_LOSSES = [
    _Loss(
        WRITERS.keys(),
        lambda record: record.coverage != EVERYTHING,
        "Documents no longer marked as annotated in part, which needs .spacy",
    ),
    _Loss(
        ("pubtator", "brat"),
        lambda record: record.relations is None,
        "Documents that are not annotated, which in this format looks like having no relations",
    ),
    _Loss(
        ("pubtator", "brat"),
        lambda record: bool(record.metadata),
        "Documents written without their metadata, which this format cannot hold",
    ),
    _Loss(
        ("pubtator",),
        lambda record: any(relation.evidence for relation in record.relations or ()),
        "Documents written without their evidence, which this format cannot hold",
    ),
]


@dataclass(frozen=True)
class Output:
    path: Path
    format: str

    @classmethod
    def at(cls, path: Path, format: str | None = None) -> "Output":
        """Refuse now what could not be written after hours of work."""
        name = format or output_format(path)
        choose(WRITERS, name, "write")
        check_target(path, is_folder=name == "brat")
        return cls(path, name)

    @property
    def takes_docs(self) -> bool:
        return self.format == "spacy"

    def write(
        self, documents: Iterable[Document], report: Report, scratch: Path | None = None
    ) -> None:
        with replacing(self.path, scratch) as draft:
            self.write_draft(documents, draft, report)

    def write_draft(self, documents: Iterable[Document], draft: Path, report: Report) -> None:
        if not self.takes_docs:
            documents = _noting_losses(as_records(documents), self.format, report)
        WRITERS[self.format](documents, draft, report)


def _noting_losses(records: Iterable[Record], name: str, report: Report) -> Iterator[Record]:
    losses = [loss for loss in _LOSSES if name in loss.formats]
    for record in records:
        for loss in losses:
            if loss.applies(record):
                report.note(loss.note, record.id)
        yield record
