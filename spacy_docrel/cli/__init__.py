"""The `docrel` command line."""

import gc
import sys
import warnings
from importlib.metadata import version
from typing import Annotated, Any

import typer
from tqdm import tqdm

from ..errors import DocRelError
from .check import check
from .common import for_users
from .convert import convert
from .evaluate import evaluate
from .extract import extract
from .graph import graph
from .init import init
from .standard_streams import Command, with_standard_streams
from .vectors import vectors
from .view import view
from .workflow import workflow

app = typer.Typer(
    help="Find the relations between the entities of whole documents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
# Each command, and the kind of file that it writes to standard output.
_COMMANDS: dict[Command, str] = {
    convert: ".tsv",
    check: "",
    init: ".cfg",
    evaluate: ".json",
    extract: ".tsv",
    view: ".html",
    graph: ".graphml",
    workflow: ".json",
    vectors: ".vec",
}
for command, suffix in _COMMANDS.items():
    app.command()(with_standard_streams(suffix)(command))


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        typer.echo(f"spacy-docrel {version('spacy-docrel')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


def main() -> None:
    # Otherwise each full collection walks through all that torch and spaCy have imported.
    gc.freeze()
    with warnings.catch_warnings():
        warnings.showwarning = _show_warning
        try:
            app(prog_name="docrel")
        except (DocRelError, OSError) as error:
            sys.exit(for_users(f"Error: {error}"))
        except MemoryError:
            sys.exit("Error: the memory ran out. Split the input, or use fewer --workers.")


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    tqdm.write(f"Warning: {message}", file=sys.stderr)
