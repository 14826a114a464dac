from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from ..errors import DocRelError
from ..formats.document_ids import noting_clashes
from ..formats.files.opening import DEFAULT_ENCODING, check_target, format_suffix, replacing
from ..formats.files.source import ReadOptions
from ..formats.record import Record, as_docs, as_records, from_doc
from ..formats.report import Report, counted
from ..pipeline.loading import load_pipeline
from ..pipeline.running import extract
from ..workflow.describing import workflow_of
from ..workflow.materials import Json
from ..workflow.writing import DELIMITERS, write_materials, write_workflows
from . import options
from .common import print_report, protect_inputs, read_all, say

Steps = Annotated[Path, typer.Option("--output", "-o", help="A .json, .csv or .tsv file, or -.")]
Materials = Annotated[Path | None, typer.Option(help="A .csv or .tsv for the totals of materials.")]


def workflow(
    inputs: options.Inputs,
    output: Steps,
    materials: Materials = None,
    model: Annotated[str, typer.Option(help="A pipeline with the labels of wetlab.")] = "wetlab",
    input_format: options.From = None,
    encoding: options.Encoding = DEFAULT_ENCODING,
    text_column: options.TextColumns = None,
    id_column: options.IdColumn = None,
) -> None:
    """Turn lab protocols into ordered actions. Those that already have relations keep them."""
    protect_inputs(inputs, output, materials)
    for path, suffixes in ((output, [".json", *DELIMITERS]), (materials, [*DELIMITERS])):
        if path:
            if format_suffix(path) not in suffixes:
                raise DocRelError(f"{path}: end the name in {' or '.join(suffixes)}.")
            check_target(path)
    reading = ReadOptions(input_format, encoding, (), text_column or (), id_column)
    report = Report()
    lists: list[Json] = []
    totals: Counter[str] = Counter()

    def workflows() -> Iterator[Json]:
        records = as_records(noting_clashes(read_all(inputs, reading, report), report))
        for own in map(workflow_of, _with_relations(records, model)):
            totals["actions"] += len(own["actions"])
            if not own["actions"]:
                report.note("Documents in which no action was found", own["id"])
            lists.extend([own | {"actions": []}] if materials else [])
            yield own

    with replacing(output) as draft:
        write_workflows(workflows(), draft)
    if materials:
        with replacing(materials) as draft:
            write_materials(lists, draft)
    print_report(report)
    say(f"Wrote {counted(totals['actions'], 'actions')} to {output}.")


def _with_relations(records: Iterable[Record], model: str) -> Iterator[Record]:
    pipeline = cache(lambda: load_pipeline(model))

    def predicted(raw: Iterable[Record]) -> Iterator[Record]:
        return map(from_doc, extract(pipeline(), as_docs(raw, pipeline())))

    for has_relations, run in groupby(records, key=lambda record: bool(record.relations)):
        yield from (iter if has_relations else predicted)(run)
