"""Where documents are written to."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..document.coverage import EVERYTHING
from .files.opening import check_target, replacing
from .record import Document, Record, as_records
from .registry import WRITERS, choose, output_format
from .report import Report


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
        given = documents if self.takes_docs else _without_coverage(as_records(documents), report)
        WRITERS[self.format](given, draft, report)


def _without_coverage(records: Iterable[Record], report: Report) -> Iterator[Record]:
    for record in records:
        if record.coverage != EVERYTHING:
            report.note(
                "Documents no longer marked as annotated in part, which needs .spacy", record.id
            )
        yield record
