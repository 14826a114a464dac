"""Reading and writing annotated documents in any supported format."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import DocRelWarning
from .files.opening import DEFAULT_ENCODING
from .files.source import ReadOptions
from .inputs import read_documents
from .outputs import Output
from .record import as_docs, as_records
from .report import Report
from .table import rows_of

__all__ = ["Report", "read", "to_records", "write"]


def read(
    path: str | Path,
    nlp: Language,
    *,
    format: str | None = None,
    encoding: str = DEFAULT_ENCODING,
    layers: Sequence[str] = (),
    report: Report | None = None,
) -> Iterator[Doc]:
    """Yield the documents of a file, folder or archive, tokenized but not processed by `nlp`.

    Repairs are counted in `report`, or else given as a warning at the end.
    """
    options = ReadOptions(format, encoding, layers)
    with _reporting(report) as report:
        yield from as_docs(read_documents([Path(path)], options, report, nlp.vocab), nlp)


def write(
    docs: Iterable[Doc],
    path: str | Path,
    *,
    format: str | None = None,
    report: Report | None = None,
) -> None:
    """Write the documents. The output appears only once it is complete."""
    with _reporting(report) as report:
        Output.at(Path(path), format).write(docs, report)


def to_records(docs: Iterable[Doc]) -> list[dict[str, Any]]:
    """Return a dict for each relation, as `pandas.DataFrame` takes them."""
    return [row for record in as_records(docs) for row in rows_of(record)]


@contextmanager
def _reporting(report: Report | None) -> Iterator[Report]:
    account = report or Report()
    yield account
    if report is None and account.notes:
        warnings.warn("; ".join(account.describe_notes()), DocRelWarning, stacklevel=4)
