"""Reading and writing annotated documents in any supported format."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import DocRelWarning
from .document_ids import noting_clashes
from .files.opening import DEFAULT_ENCODING
from .files.source import ReadOptions
from .inputs import read_documents
from .literature.tables import read_frame
from .outputs import Output
from .record import as_docs, as_records
from .report import Report
from .table import rows_of

__all__ = ["Report", "read", "to_records", "write"]


def read(
    path: str | Path | Any,
    nlp: Language,
    *,
    format: str | None = None,
    encoding: str = DEFAULT_ENCODING,
    layers: Sequence[str] = (),
    text_column: str | Sequence[str] = (),
    id_column: str | None = None,
    report: Report | None = None,
) -> Iterator[Doc]:
    """Yield the documents of a file, folder or archive, tokenized but not processed by `nlp`.

    In place of a path, give a pandas DataFrame or any iterable of dicts, a document to a row.
    Repairs are counted in `report`, or else given as a warning at the end.
    """
    columns = [text_column] if isinstance(text_column, str) else text_column
    options = ReadOptions(format, encoding, layers, columns, id_column)
    with _reporting(report) as report:
        if isinstance(path, str | os.PathLike):
            documents = read_documents([Path(path)], options, report, nlp.vocab)
        else:
            documents = noting_clashes(read_frame(path, options, report), report)
        yield from as_docs(documents, nlp)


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
