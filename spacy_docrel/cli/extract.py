from functools import partial
from typing import Annotated

import typer

from ..extraction.cluster import run_on_ray
from ..extraction.corpus import Runner, extract_corpus, parts_folder, rejects_file
from ..extraction.job import Job
from ..extraction.local import run_locally
from ..formats.files.opening import DEFAULT_ENCODING
from ..formats.files.source import ReadOptions
from ..formats.outputs import Output
from ..formats.report import counted
from ..pipeline.silence import missing_types
from . import options
from .common import exit_if_refused, parse_renames, print_report, progress, protect_inputs, say

Workers = Annotated[
    int | None,
    typer.Option("--workers", "-j", min=1, help="Processes to use, if not one for each core."),
]
Ray = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on this Ray cluster: auto, or its host:port."),
]


def extract(
    model: options.Model,
    inputs: options.Inputs,
    output: options.Output,
    threshold: options.Threshold = None,
    label_map: options.LabelMap = None,
    workers: Workers = None,
    ray: Ray = None,
    input_format: options.From = None,
    output_format: options.To = None,
    encoding: options.Encoding = DEFAULT_ENCODING,
    layer: options.Layers = None,
    text_column: options.TextColumns = None,
    id_column: options.IdColumn = None,
    gpu_id: options.GpuId = -1,
) -> None:
    """Predict relations. A document's own entities are used if it has any, else the pipeline's.

    A run that was stopped resumes when it is started again. Bad documents are set aside, and
    the exit status is then 3.
    """
    protect_inputs(inputs, output, rejects_file(output))
    target = Output.at(output, output_format)
    reading = ReadOptions(
        input_format, encoding, tuple(layer or ()), tuple(text_column or ()), id_column
    )
    names = parse_renames(label_map, "--label-map")
    job = Job.of(model, threshold, names, gpu_id, reading, target.takes_docs)
    run: Runner = partial(run_locally, workers=workers)
    if ray is not None:
        run = partial(run_on_ray, address=ray, workers=workers)
    if (parts := parts_folder(output)).is_dir():
        say(f"Resuming from {parts}.")
    try:
        with progress(None, "documents") as bar:
            report = extract_corpus(job, inputs, target, run, bar.update)
    finally:
        if parts.is_dir():
            say(f"What is done is kept in {parts}. Run the same command to resume.")
    print_report(report)
    for message in missing_types(report):
        say(message)
    say(f"Wrote {counted(report.totals['found'], 'predicted relations')} to {output}.")
    exit_if_refused(report, rejects_file(output))
