"""The steps that commands share."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import spacy
import typer
from spacy.language import Language
from tqdm import tqdm

from ..document.tokenizer import with_caching_tokenizer
from ..errors import DocRelError
from ..formats.files.source import ReadOptions
from ..formats.inputs import read_documents
from ..formats.record import Document
from ..formats.report import Report

# The exit status when the output was written, but some documents were set aside.
SOME_REFUSED = 3
_SHOWN_REFUSALS = 5
# What messages call the temporary files that stand in for `-`.
stand_ins: dict[str, str] = {}


def blank(lang: str) -> Language:
    try:
        return with_caching_tokenizer(spacy.blank(lang))
    except ImportError as error:
        raise DocRelError(f"Cannot load the tokenizer for --lang {lang}: {error}") from error


def read_all(
    paths: Sequence[Path], options: ReadOptions, report: Report, nlp: Language | None = None
) -> Iterator[Document]:
    vocab = nlp.vocab if nlp else None
    return iter(progress(read_documents(paths, options, report, vocab), "documents"))


def progress[T](items: Iterable[T] | None, unit: str, **settings: Any) -> tqdm:
    """A progress bar that appears only if the work takes a while."""
    return tqdm(items, unit=f" {unit}", delay=2, mininterval=1, leave=False, **settings)


def protect_inputs(inputs: Sequence[Path], *outputs: Path | None) -> None:
    targets = [output.resolve() for output in outputs if output]
    if len(set(targets)) < len(targets):
        raise DocRelError("Two outputs have the same name. Give each its own.")
    for output in (output for output in outputs if output and output.exists()):
        for path in (path for path in inputs if path.exists()):
            if path.samefile(output) or path.resolve() in output.resolve().parents:
                raise DocRelError(f"{output}: this is part of the input. Choose another output.")


def parse_renames(renames: Iterable[str] | None, option: str) -> dict[str, str]:
    names = {}
    for rename in renames or ():
        old, _, new = rename.partition("=")
        if not (old and new):
            raise DocRelError(f"{option} takes OLD=NEW, not {rename!r}.")
        names[old] = new
    return names


def for_users(message: str) -> str:
    for path, name in stand_ins.items():
        message = message.replace(path, name)
    return message


def say(message: str) -> None:
    typer.echo(for_users(message), err=True)


def print_report(report: Report) -> None:
    for line in (f"Read {report.describe_totals()}.", *report.describe_notes()):
        say(line)


def exit_if_refused(report: Report, rejects: Path) -> None:
    if report.refused:
        for refusal in report.refused[:_SHOWN_REFUSALS]:
            say(f"Refused: {refusal['error']}")
        say(f"Set aside {report.totals['refused']:,} documents or files. They are in {rejects}.")
        raise typer.Exit(SOME_REFUSED)
