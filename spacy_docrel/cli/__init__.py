"""The `docrel` command line."""

import sys
import warnings
from typing import Any

import typer
from tqdm import tqdm

from ..errors import DocRelError
from .convert import convert
from .evaluate import evaluate
from .extract import extract
from .vectors import vectors

app = typer.Typer(
    help="Find the relations between the entities of whole documents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (convert, evaluate, extract, vectors):
    app.command()(command)


def main() -> None:
    with warnings.catch_warnings():
        warnings.showwarning = _show_warning
        try:
            app(prog_name="docrel")
        except (DocRelError, OSError) as error:
            sys.exit(f"Error: {error}")


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    tqdm.write(f"Warning: {message}", file=sys.stderr)
