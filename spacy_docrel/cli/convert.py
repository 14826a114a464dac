import json
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from ..errors import DocRelError
from ..extraction.corpus import rejects_file
from ..formats.files.opening import DEFAULT_ENCODING, replacing, share_like
from ..formats.files.source import ReadOptions
from ..formats.outputs import Output
from ..formats.record import Document, as_docs, as_records
from ..formats.report import Report, counted
from ..preparing.editing import (
    DEV_SHARE,
    Relabeller,
    choose_dev,
    coverage_of,
    covered,
    seems_negative,
    text_key,
)
from . import options
from .common import (
    blank,
    exit_if_refused,
    parse_renames,
    print_report,
    protect_inputs,
    read_all,
    say,
)

Dev = Annotated[Path | None, typer.Option(help="Write a share of the documents here instead.")]
DevShare = Annotated[float, typer.Option(min=0, max=1, help="The share for --dev.")]
Rename = Annotated[
    list[str] | None,
    typer.Option(metavar="OLD=NEW", help="Rename a relation or entity label; may be repeated."),
]
NoRelation = Annotated[
    list[str] | None,
    typer.Option(metavar="LABEL", help="A label that means no relation; may be repeated."),
]
Partial = Annotated[
    bool,
    typer.Option(
        "--partial", help="The input was annotated only for the labels and type pairs that it has."
    ),
]
SkipBad = Annotated[
    bool, typer.Option("--skip-bad", help="Set a bad document aside and go on, as extract does.")
]


def convert(
    inputs: options.Inputs,
    output: options.Output,
    dev: Dev = None,
    dev_share: DevShare = DEV_SHARE,
    seed: Annotated[int, typer.Option(help="Another seed gives another split.")] = 0,
    rename: Rename = None,
    no_relation: NoRelation = None,
    partial: Partial = False,
    skip_bad: SkipBad = False,
    input_format: options.From = None,
    output_format: options.To = None,
    encoding: options.Encoding = DEFAULT_ENCODING,
    layer: options.Layers = None,
    text_column: options.TextColumns = None,
    id_column: options.IdColumn = None,
    lang: Annotated[str, typer.Option(help="The language whose tokenizer to use.")] = "en",
) -> None:
    """Convert annotated documents from any supported format to any other."""
    protect_inputs(inputs, output, dev, rejects_file(output))
    targets = [Output.at(path, output_format) for path in (output, dev) if path]
    if partial and not all(target.takes_docs for target in targets):
        raise DocRelError(
            "Only a .spacy file can say what was annotated. Write one, for --partial."
        )
    nlp = blank(lang) if any(target.takes_docs for target in targets) else None
    reading = ReadOptions(input_format, encoding, layer or (), text_column or (), id_column)
    dev_keys = set()
    if dev:
        texts = (document.text for document in read_all(inputs, reading, Report(skip_bad)))
        dev_keys = choose_dev((text_key(text, seed) for text in texts), dev_share)
    if partial:
        coverage = coverage_of(as_records(read_all(inputs, reading, Report(skip_bad))))
    names = parse_renames(rename, "--rename")
    written, sizes = Report(), [0] * len(targets)

    def documents(number: int, report: Report, relabel: Relabeller) -> Iterator[Document]:
        for original in read_all(inputs, reading, report, nlp):
            document = relabel(covered(original, coverage) if partial else original)
            if not dev or (text_key(document.text, seed) in dev_keys) == number:
                sizes[number] += 1
                yield document
        relabel.check_all_found()

    # The input is read once for each output, which keeps the memory flat.
    with ExitStack() as drafts:
        for number, target in enumerate(targets):
            report, relabel = Report(skip_bad), Relabeller(names, no_relation or ())
            own = documents(number, report, relabel)
            own = as_docs(own, nlp) if nlp and target.takes_docs else own
            target.write_draft(own, drafts.enter_context(replacing(target.path)), written)
        if report.refused:
            lines = "".join(json.dumps(refusal) + "\n" for refusal in report.refused)
            rejects = drafts.enter_context(replacing(rejects_file(output)))
            rejects.write_text(lines, "utf-8")
            share_like(output, rejects)
    if not report.refused:
        rejects_file(output).unlink(missing_ok=True)
    report.add(written)
    print_report(report)
    _print_labels(relabel)
    for target, size in zip(targets, sizes, strict=True):
        say(f"Wrote {counted(size, 'documents')} to {target.path}.")
    exit_if_refused(report, rejects_file(output))


def _print_labels(relabel: Relabeller) -> None:
    for label, count in relabel.relation_labels.items():
        if label in relabel.negatives:
            say(f"Relations removed as {label!r} means none: {count:,}")
        elif seems_negative(label):
            say(f"If {label!r} means no relation, add --no-relation {label} before you train.")
