from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from ..errors import DocRelError
from ..formats.files.opening import DEFAULT_ENCODING, check_target, format_suffix, replacing
from ..formats.files.source import ReadOptions, Source
from ..formats.recognition import RELATIONS, input_format
from ..formats.record import as_record
from ..formats.report import Report
from ..formats.table import Row, read_rows
from ..graph.export import write_graphml, write_neo4j
from ..graph.merging import graph_rows, merge
from . import options
from .common import print_report, protect_inputs, read_all, say

GraphOutput = Annotated[
    Path, typer.Option("--output", "-o", help="A .graphml file, or a folder for Neo4j's CSVs.")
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
    is_neo4j = not output.suffix
    if not is_neo4j and format_suffix(output) != ".graphml":
        raise DocRelError(f"{output}: end the name in .graphml, or name a folder for Neo4j.")
    check_target(output, is_folder=is_neo4j)
    reading, report = ReadOptions(from_format, encoding, layer or ()), Report()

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
        (write_neo4j if is_neo4j else write_graphml)(merged, draft)
    if report.totals["documents"]:
        print_report(report)
    else:
        for note in report.describe_notes():
            say(note)
    say(f"Wrote {len(merged):,} nodes and {merged.number_of_edges():,} edges to {output}.")
