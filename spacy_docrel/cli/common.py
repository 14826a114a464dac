"""The steps that commands share."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc
from tqdm import tqdm

from ..errors import DocRelError
from ..formats import Report, read
from ..pipelines import load_pipeline

T = TypeVar("T")


def load(model: str, threshold: float | None, gpu_id: int) -> Language:
    if gpu_id >= 0 and not spacy.prefer_gpu(gpu_id):
        raise DocRelError("--gpu-id needs a GPU and cupy. Install cupy, or leave the option out.")
    return load_pipeline(model, threshold=threshold)


def read_all(
    paths: Sequence[Path], nlp: Language, format: str | None, encoding: str, report: Report
) -> Iterator[Doc]:
    for path in paths:
        yield from read(path, nlp, format=format, encoding=encoding, report=report)


def progress(items: Iterable[T] | None, unit: str, **settings: Any) -> tqdm:
    """A progress bar that appears only if the work takes a while."""
    return tqdm(items, unit=f" {unit}", delay=2, mininterval=1, leave=False, **settings)


def protect_inputs(inputs: Sequence[Path], output: Path) -> None:
    target = output.resolve()
    for path in map(Path.resolve, inputs):
        if path == target or (path in target.parents and target.exists()):
            raise DocRelError(f"{output}: this is part of the input. Choose another output.")


def print_report(report: Report) -> None:
    for line in (f"Read {report.describe_totals()}.", *report.describe_notes()):
        typer.echo(line, err=True)
