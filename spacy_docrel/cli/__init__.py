"""The `docrel` command line."""

import gc
import sys
import warnings
from typing import Any

import typer
from tqdm import tqdm

from ..errors import DocRelError
from .check import check
from .convert import convert
from .evaluate import evaluate
from .extract import extract
from .graph import graph
from .init import init
from .vectors import vectors
from .view import view

app = typer.Typer(
    help="Find the relations between the entities of whole documents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (convert, check, init, evaluate, extract, view, graph, vectors):
    app.command()(command)


def main() -> None:
    # Otherwise each full collection walks through all that torch and spaCy have imported.
    gc.freeze()
    with warnings.catch_warnings():
        warnings.showwarning = _show_warning
        try:
            app(prog_name="docrel")
        except (DocRelError, OSError) as error:
            sys.exit(f"Error: {error}")
        except MemoryError:
            sys.exit("Error: the memory ran out. Split the input, or use fewer --workers.")


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    tqdm.write(f"Warning: {message}", file=sys.stderr)
