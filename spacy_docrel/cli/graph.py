from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import DocRelError
from ..formats.files.opening import (
    DEFAULT_ENCODING,
    check_target,
    create_text,
    format_suffix,
    replacing,
)
from ..formats.files.source import ReadOptions, Source
from ..formats.recognition import RELATIONS, input_format
from ..formats.record import as_record
from ..formats.report import Report, counted
from ..formats.table import Row, read_rows
from ..graph.export import write_graphml, write_neo4j
from ..graph.facts import ranked_facts, write_facts
from ..graph.merging import graph_rows, merge
from ..view.facts import render_facts
from . import options
from .common import print_report, protect_inputs, read_all, say

GraphOutput = Annotated[
    Path,
    typer.Option(
        "--output", "-o", help="A .html page, a .csv or .tsv, a .graphml, or a folder for Neo4j."
    ),
]


def graph(
    inputs: options.Inputs,
    output: GraphOutput,
    threshold: Annotated[float, typer.Option(min=0, max=1, help="The lowest score to keep.")] = 0,
    symmetric: options.Symmetric = None,
    from_format: options.From = None,
    encoding: options.Encoding = DEFAULT_ENCODING,
    layer: options.Layers = None,
) -> None:
    """Merge the relations of documents, or of tables from `extract`, into one graph."""
    protect_inputs(inputs, output)
    reading, report = ReadOptions(from_format, encoding, layer or ()), Report()
    writers: dict[str, Callable[[Any, Path], None]] = {
        ".html": _write_page,
        ".csv": write_facts,
        ".tsv": write_facts,
        ".graphml": write_graphml,
        "": partial(write_neo4j, report=report),
    }
    if not (write := writers.get(format_suffix(output))):
        raise DocRelError(
            f"{output}: end the name in .html, .csv, .tsv or .graphml, or name a folder for Neo4j."
        )
    check_target(output, is_folder=not output.suffix)

    def rows(path: Path) -> Iterator[Row]:
        source = Source(path, reading, report)
        if path.is_file() and not from_format and input_format(source) == RELATIONS:
            yield from read_rows(source)
            return
        for document in read_all([path], reading, report):
            yield from graph_rows(as_record(document, report.totals["documents"]))

    every = (row for path in inputs for row in rows(path))
    kept = (row for row in every if row["score"] is None or row["score"] >= threshold)
    merged = merge(kept, symmetric or ())
    for label in sorted({*(symmetric or ())} - {label for *_, label in merged.edges}):
        say(f"Warning: no relation has the label {label!r} of --symmetric.")
    with replacing(output) as draft:
        write(merged, draft)
    if report.totals["documents"]:
        print_report(report)
    else:
        for note in report.describe_notes():
            say(note)
    nodes, edges = counted(len(merged), "nodes"), counted(merged.number_of_edges(), "edges")
    say(f"Wrote {nodes} and {edges} to {output}.")


def _write_page(merged: Any, path: Path) -> None:
    with create_text(path) as file:
        file.write(render_facts(merged, ranked_facts(merged)))
