from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from ..formats.files.opening import DEFAULT_ENCODING, check_target, create_text, replacing
from ..formats.files.source import ReadOptions
from ..formats.report import Report
from ..view.page import render
from . import options
from .common import print_report, protect_inputs, read_all, say

Gold = Annotated[Path | None, typer.Option(help="The same documents with their true relations.")]


def view(
    inputs: options.Inputs,
    output: options.Output,
    gold: Gold = None,
    first: Annotated[int | None, typer.Option(min=1, help="Show only so many documents.")] = None,
    symmetric: options.Symmetric = None,
    matching: options.Match = None,
    input_format: options.From = None,
    encoding: options.Encoding = DEFAULT_ENCODING,
    layer: options.Layers = None,
    text_column: options.TextColumns = None,
    id_column: options.IdColumn = None,
) -> None:
    """Write a page on which to read the relations in their text."""
    protect_inputs([*inputs, *filter(None, [gold])], output)
    check_target(output)
    reading = ReadOptions(input_format, encoding, layer or (), text_column or (), id_column)
    report = Report()
    documents = read_all(inputs, reading, report)
    references = read_all([gold], replace(reading, format=None), Report()) if gold else None
    page = render(islice(documents, first), references, symmetric or (), matching)
    with replacing(output) as draft, create_text(draft) as file:
        file.write(page)
    print_report(report)
    say(f"Wrote {output}.")
