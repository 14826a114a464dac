"""Where documents are written to."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from .files.opening import check_target, replacing
from .record import Document, as_records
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
        WRITERS[self.format](documents if self.takes_docs else as_records(documents), draft, report)
