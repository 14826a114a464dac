"""Reading and writing annotated documents in any supported format."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import DocRelError, DocRelWarning
from ..files import DEFAULT_ENCODING, replacing
from ..mentions import find_mentions
from ..storage import load_links
from .registry import READERS, WRITERS, input_format, opens_documents, output_format
from .report import Report

__all__ = ["Report", "read", "write"]

T = TypeVar("T")


def read(
    path: str | Path,
    nlp: Language,
    *,
    format: str | None = None,
    encoding: str = DEFAULT_ENCODING,
    report: Report | None = None,
) -> Iterator[Doc]:
    """Yield the documents of a file or folder, tokenized but not processed by `nlp`.

    Repairs are counted in `report`, or else given as a warning at the end.
    """
    with _reporting(report) as report:
        for file, name in _input_files(Path(path), format, encoding, report):
            for doc in _choose(READERS, name, "read")(file, nlp, encoding, report):
                report.totals["documents"] += 1
                report.totals["mentions"] += len({mention[:3] for mention in find_mentions(doc)})
                report.totals["relations"] += len(load_links(doc) or ())
                yield doc


def write(
    docs: Iterable[Doc],
    path: str | Path,
    *,
    format: str | None = None,
    report: Report | None = None,
) -> None:
    """Write the documents. The output appears only once it is complete."""
    path = Path(path)
    name = format or output_format(path)
    writer = _choose(WRITERS, name, "write")
    if path.is_dir() and (name != "brat" or any(path.iterdir())):
        raise DocRelError(f"{path}: this folder exists. Remove it, or choose another output.")
    if path.is_file() and name == "brat":
        raise DocRelError(
            f"{path}: brat needs a folder, and this is a file. Choose another output."
        )
    with _reporting(report) as report, replacing(path) as draft:
        writer(docs, draft, report)


def _input_files(
    path: Path, format: str | None, encoding: str, report: Report
) -> Iterator[tuple[Path, str]]:
    if not path.exists():
        raise DocRelError(f"{path}: there is no such file or folder.")
    if not path.is_dir():
        if not (name := format or input_format(path, encoding)):
            raise DocRelError(
                f"{path}: cannot tell its format. Give it with --from: {', '.join(READERS)}."
            )
        yield path, name
        return
    is_empty = True
    for file in sorted(path.rglob("*")):
        is_hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
        if is_hidden or not file.is_file():
            continue
        name = input_format(file, encoding)
        if name is None or (format == "brat" and name != "brat"):
            report.note("Files skipped as not in a known format", file)
        elif (
            file.suffix == ".txt"
            if (name, format) == ("brat", "text")
            else opens_documents(file, name)
        ):
            is_empty = False
            yield file, format or name
    if is_empty:
        raise DocRelError(
            f"{path}: no file in this folder is in a known format: {', '.join(READERS)}."
        )


def _choose(options: Mapping[str, T], name: str, verb: str) -> T:
    if name not in options:
        raise DocRelError(f"Cannot {verb} the format {name!r}. Choose from: {', '.join(options)}.")
    return options[name]


@contextmanager
def _reporting(report: Report | None) -> Iterator[Report]:
    account = report or Report()
    yield account
    if report is None and account.notes:
        warnings.warn("; ".join(account.describe_notes()), DocRelWarning, stacklevel=4)
