from collections.abc import Iterator

import typer
from spacy.tokens import Doc

from .. import pipelines
from ..errors import DocRelError
from ..files import DEFAULT_ENCODING
from ..formats import Report, write
from ..storage import load_links
from . import options
from .common import load, print_report, progress, protect_inputs, read_all


def extract(
    model: options.Model,
    inputs: options.Inputs,
    output: options.Output,
    threshold: options.Threshold = None,
    input_format: options.From = None,
    output_format: options.To = None,
    encoding: options.Encoding = DEFAULT_ENCODING,
    gpu_id: options.GpuId = -1,
) -> None:
    """Predict relations. A document's own entities are used if it has any, else the pipeline's."""
    protect_inputs(inputs, output)
    nlp = load(model, threshold, gpu_id)
    report = Report()

    def predictions() -> Iterator[Doc]:
        for doc in pipelines.extract(nlp, read_all(inputs, nlp, input_format, encoding, report)):
            report.totals["found"] += len(load_links(doc) or ())
            yield doc
        if not report.totals["mentions"] and not pipelines.entity_finders(nlp):
            raise DocRelError(
                f"The input has no entities, and the pipeline {nlp.pipe_names} finds none. "
                "Give annotated input, or use a pipeline with `ner` or `entity_ruler`."
            )

    write(progress(predictions(), "documents"), output, format=output_format, report=report)
    print_report(report)
    typer.echo(f"Wrote {report.totals['found']:,} predicted relations to {output}.", err=True)
