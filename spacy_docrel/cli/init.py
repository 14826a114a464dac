import shlex
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ..document.description import Description
from ..errors import DocRelError
from ..formats.files.opening import DEFAULT_ENCODING, check_target, replacing
from ..formats.files.source import ReadOptions
from ..formats.record import Record, as_records
from ..formats.report import Report, counted
from ..preparing.config import Options, Recipe
from ..preparing.data_folder import (
    has_scores,
    save_entity_pipeline,
    with_new_relations,
    write_splits,
)
from ..preparing.editing import seems_negative
from ..preparing.plan import make_plan
from ..vectors import load_vectors
from . import options
from .check import describe_plan
from .common import blank, print_report, protect_inputs, read_all, say, stand_ins

Ner = Annotated[bool, typer.Option(help="Also learn to find the entities, for raw text.")]
Gpu = Annotated[bool, typer.Option("--gpu", help="Use the larger batches that suit a GPU.")]
Lang = Annotated[str | None, typer.Option(help="The language. By default en, or xx for any other.")]
Vectors = Annotated[str | None, typer.Option(help="Word vectors: a file or a spaCy pipeline.")]
Transformer = Annotated[str | None, typer.Option(help="A Hugging Face model to encode with.")]
Small = Annotated[bool, typer.Option("--small", help="No transformer, even for general text.")]


def init(
    train: Annotated[Path, typer.Argument(help="The training set.")],
    output: options.Output,
    dev: Annotated[Path | None, typer.Option(help="The dev set, if you have one.")] = None,
    ner: Ner = False,
    gpu: Gpu = False,
    lang: Lang = None,
    vectors: Vectors = None,
    transformer: Transformer = None,
    small: Small = False,
    grouping: options.Grouping = None,
    symmetric: options.Symmetric = None,
    input_format: options.From = None,
    encoding: options.Encoding = DEFAULT_ENCODING,
    layer: options.Layers = None,
) -> None:
    """Write a training config that suits the data. Without --dev, a fifth is set aside for it."""
    protect_inputs([train, *filter(None, [dev])], output)
    check_target(output)
    if lang:
        blank(lang)
    if vectors:
        load_vectors(vectors)
    report, reading = Report(), ReadOptions(input_format, encoding, layer or ())
    records = list(as_records(read_all([train], reading, report)))
    print_report(report)
    description = Description.carried_by(record.details for record in records)
    plan = make_plan(records, grouping or ("entity" if description else None), symmetric or ())
    # Predictions are learned in order to get them more quickly.
    is_predicted = has_scores(records)
    chosen = Options(
        str(train),
        str(dev) if dev else None,
        lang,
        ner,
        gpu,
        vectors,
        transformer,
        small or is_predicted,
    )
    if is_predicted or not (dev and _is_spacy(train) and _is_spacy(dev)):
        held_out = list(as_records(read_all([dev], reading, Report()))) if dev else None
        chosen = _with_prepared_data(Recipe(plan, chosen), records, held_out, output)
    if description and description.entities and not ner:
        chosen = replace(chosen, entities=save_entity_pipeline(description, _data_folder(output)))
        say("The pipeline will find the entities that the description names.")
    if description and not (is_predicted or transformer or vectors):
        chosen = replace(chosen, description=with_new_relations(description, records))
    recipe = Recipe(plan, chosen)
    with replacing(output) as draft:
        draft.write_text(recipe.config().to_str(interpolate=False) + "\n", encoding="utf-8")

    if is_predicted:
        say("These relations are predictions. The model will learn them, with their mistakes.")
    _explain(recipe)
    for label in filter(seems_negative, {own.label for r in records for own in r.relations or ()}):
        say(f"If {label!r} means no relation, convert again with --no-relation {label}.")
    command = f"spacy train {shlex.quote(str(output))} -o training" + " --gpu-id 0" * gpu
    say(f"Wrote {output}. Train with: {command}")


def _with_prepared_data(
    recipe: Recipe, records: list[Record], held_out: list[Record] | None, output: Path
) -> Options:
    if str(output) in stand_ins:
        raise DocRelError("The data is prepared beside the config. Name a file in place of -.")
    folder, given = _data_folder(output), filter(None, [recipe.options.train, recipe.options.dev])
    protect_inputs([*map(Path, given)], folder / "train.spacy", folder / "dev.spacy")
    train, dev = write_splits(records, held_out, folder, blank(recipe.language))
    say(f"Wrote the training set and the dev set to {folder}.")
    return replace(recipe.options, train=str(train), dev=str(dev))


def _data_folder(config: Path) -> Path:
    return config.with_name(f"{config.stem}-data")


def _explain(recipe: Recipe) -> None:
    if description := recipe.options.description:
        say(f"The described model, {description.model}, will learn from your review.")
        return
    say(describe_plan(recipe.plan))
    say(recipe.start.reason)
    size, _, max_steps, patience = recipe.schedule
    steps = f"{'up to ' * bool(patience)}{max_steps:,} steps of {counted(size, 'documents')}"
    if recipe.minutes is None:
        say(f"It trains for {steps}. With a model of BERT's size, each takes seconds on a CPU.")
    else:
        minutes = max(round(recipe.minutes), 1)
        say(f"It trains for {steps}: about {minutes} to {2 * minutes} min on two cores.")


def _is_spacy(path: Path) -> bool:
    return (
        any(path.rglob("*.spacy")) if path.is_dir() else path.suffix == ".spacy" and path.exists()
    )
