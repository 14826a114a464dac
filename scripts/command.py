import sys
from collections.abc import Callable

import typer

from spacy_docrel import DocRelError


def run(main: Callable[..., None]) -> None:
    """Run a function as a command whose errors are messages, not tracebacks."""
    try:
        typer.run(main)
    except DocRelError as error:
        sys.exit(f"Error: {error}")
