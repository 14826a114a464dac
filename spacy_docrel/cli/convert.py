from typing import Annotated

import spacy
import typer

from ..errors import DocRelError
from ..files import DEFAULT_ENCODING
from ..formats import Report, write
from . import options
from .common import print_report, progress, protect_inputs, read_all


def convert(
    inputs: options.Inputs,
    output: options.Output,
    input_format: options.From = None,
    output_format: options.To = None,
    encoding: options.Encoding = DEFAULT_ENCODING,
    lang: Annotated[str, typer.Option(help="The language whose tokenizer to use.")] = "en",
) -> None:
    """Convert annotated documents from any supported format to any other."""
    protect_inputs(inputs, output)
    try:
        nlp = spacy.blank(lang)
    except ImportError as error:
        raise DocRelError(f"Cannot load the tokenizer for --lang {lang}: {error}") from error
    report = Report()
    docs = read_all(inputs, nlp, input_format, encoding, report)
    write(progress(docs, "documents"), output, format=output_format, report=report)
    print_report(report)
    typer.echo(f"Wrote {output}.", err=True)
