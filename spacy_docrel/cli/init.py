import shlex
from pathlib import Path
from typing import Annotated

import typer

from ..errors import DocRelError
from ..formats.files.opening import DEFAULT_ENCODING, check_target, replacing
from ..formats.files.source import ReadOptions
from ..formats.record import as_records
from ..formats.report import Report
from ..preparing.config import Options, make_config, uses_bundled_vectors
from ..preparing.editing import seems_negative
from ..preparing.plan import make_plan
from ..vectors import load_vectors
from . import options
from .check import describe_plan
from .common import blank, print_report, protect_inputs, read_all, say

Ner = Annotated[bool, typer.Option(help="Also learn to find the entities, for raw text.")]
Gpu = Annotated[bool, typer.Option("--gpu", help="Use the larger batches that suit a GPU.")]
Lang = Annotated[str | None, typer.Option(help="The language. By default en, or xx for any other.")]
Vectors = Annotated[str | None, typer.Option(help="Word vectors: a file or a spaCy pipeline.")]
Transformer = Annotated[str | None, typer.Option(help="A Hugging Face model to encode with.")]


def init(
    train: Annotated[Path, typer.Argument(help="The training set.")],
    output: options.Output,
    dev: Annotated[Path | None, typer.Option(help="The dev set, to name in the config.")] = None,
    ner: Ner = False,
    gpu: Gpu = False,
    lang: Lang = None,
    vectors: Vectors = None,
    transformer: Transformer = None,
    grouping: options.Grouping = None,
    symmetric: options.Symmetric = None,
    input_format: options.From = None,
    encoding: options.Encoding = DEFAULT_ENCODING,
    layer: options.Layers = None,
) -> None:
    """Write a training config that suits the data."""
    protect_inputs([train, *filter(None, [dev])], output)
    check_target(output)
    if dev and not _is_spacy(dev):
        raise DocRelError(f"{dev}: training needs a .spacy file. Make one with `docrel convert`.")
    if lang:
        blank(lang)
    if vectors:
        load_vectors(vectors)
    report = Report()
    reading = ReadOptions(input_format, encoding, layer or ())
    records = list(as_records(read_all([train], reading, report)))
    print_report(report)
    plan = make_plan(records, grouping, symmetric or ())
    paths = {"train": str(train) if _is_spacy(train) else None, "dev": str(dev) if dev else None}
    chosen = Options(paths["train"], paths["dev"], lang, ner, gpu, vectors, transformer)
    with replacing(output) as draft:
        draft.write_text(
            make_config(plan, chosen).to_str(interpolate=False) + "\n", encoding="utf-8"
        )

    say(describe_plan(plan))
    if not (uses_bundled_vectors(plan, chosen) or vectors or transformer):
        say("The text is not English, so words are learned from scratch. --vectors would help.")
    for label in filter(seems_negative, {own.label for r in records for own in r.relations or ()}):
        say(f"If {label!r} means no relation, convert again with --no-relation {label}.")
    if not paths["train"]:
        say("Training needs .spacy files. Make them with `docrel convert`.")
    unset = "".join(f" --paths.{name} {name}.spacy" for name, path in paths.items() if not path)
    command = f"spacy train {shlex.quote(str(output))} -o training{unset}" + " --gpu-id 0" * gpu
    say(f"Wrote {output}. Train with: {command}")


def _is_spacy(path: Path) -> bool:
    return (
        any(path.rglob("*.spacy")) if path.is_dir() else path.suffix == ".spacy" and path.exists()
    )
