import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from spacy.language import Language
from spacy.tokens import Doc

from ..document.mentions import find_mentions
from ..document.relations import has_relations
from ..document.storage import get_doc_id
from ..errors import DocRelError
from ..evaluation import curves
from ..evaluation.errors import write_errors
from ..evaluation.mesh import HypernymFilter
from ..formats.files.opening import DEFAULT_ENCODING, check_target, replacing
from ..formats.files.source import ReadOptions
from ..formats.record import as_docs, as_records
from ..formats.report import Report, counted
from ..pipeline import evaluating
from ..pipeline.loading import load_pipeline, relation_components
from ..pipeline.silence import EntityTally, missing_types
from . import options
from .common import parse_renames, print_report, progress, protect_inputs, read_all, say, stand_ins

Entities = Annotated[
    list[str] | None,
    typer.Option(
        help="'gold' (the default), 'pipeline', or a file with entities; may be repeated."
    ),
]
MeshTree = Annotated[
    Path | None,
    typer.Option(help="Score by the filtered protocol of the CDR papers, with this MeSH tree."),
]
GivenPairs = Annotated[
    bool,
    typer.Option(
        "--given-pairs", help="Only label the pairs in a sentence that are known to be related."
    ),
]
Errors = Annotated[
    Path | None, typer.Option(help="A .tsv or .csv for the wrong and the missed relations.")
]
Plot = Annotated[
    Path | None, typer.Option(help="A .png, .svg or .pdf for precision against recall.")
]

# Below this, a curve gains almost no recall from very many relations.
_LOWEST_PLOTTED = 0.005


def evaluate(
    model: options.Model,
    inputs: options.Inputs,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A JSON file to write.")
    ] = None,
    errors: Errors = None,
    plot: Plot = None,
    entities: Entities = None,
    mesh_tree: MeshTree = None,
    given_pairs: GivenPairs = False,
    matching: options.Match = None,
    threshold: options.Threshold = None,
    label_map: options.LabelMap = None,
    input_format: options.From = None,
    encoding: options.Encoding = DEFAULT_ENCODING,
    layer: options.Layers = None,
    gpu_id: options.GpuId = -1,
) -> None:
    """Score a pipeline on annotated documents."""
    entities = entities or ["gold"]
    if given_pairs and entities != ["gold"]:
        raise DocRelError("--given-pairs labels pairs of gold entities. Leave --entities out.")
    if plot and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise DocRelError(f"{plot}: end the name in .png, .svg or .pdf.")
    protect_inputs(
        [*inputs, *map(Path, entities), *filter(None, [mesh_tree])], output, errors, plot
    )
    for path in filter(None, (output, errors, plot)):
        check_target(path)
    figure = plot and curves.new_figure()
    is_left_out = HypernymFilter(mesh_tree) if mesh_tree else None
    names = parse_renames(label_map, "--label-map")
    nlp = load_pipeline(model, threshold=threshold, label_map=names, gpu_id=gpu_id)
    reading = ReadOptions(input_format, encoding, layer or ())
    references = _read(inputs, reading, nlp)
    docs = _to_predict_on(references, entities, replace(reading, format=None), nlp)
    _say_what_is_ignored(references, docs or (), nlp)

    def run() -> evaluating.Evaluation:
        return evaluating.evaluate(
            nlp,
            references,
            docs,
            matching=matching,
            is_left_out=is_left_out,
            given_pairs=given_pairs,
            progress=lambda found: progress(found, "documents"),
        )

    scores, outcomes = run()
    # With `-o -`, standard output is for the JSON.
    typer.echo(_table(scores), err=str(output) in stand_ins)
    if output:
        protocol = {"entities": entities, "filtered": bool(mesh_tree), "given_pairs": given_pairs}
        with replacing(output) as draft:
            draft.write_text(json.dumps(protocol | scores, indent=2) + "\n", encoding="utf-8")
    if errors:
        with replacing(errors) as draft:
            write_errors(as_records(d for d in references if has_relations(d)), outcomes, draft)
    if plot:
        for component in relation_components(nlp):
            component.threshold = min(component.threshold, _LOWEST_PLOTTED)
        every = [outcome for own in run().outcomes for outcome in own]
        with replacing(plot) as draft:
            curves.plot(figure, every, (scores["rel_r"], scores["rel_p"]), draft)


def _read(paths: list[Path], reading: ReadOptions, nlp: Language) -> list[Doc]:
    report = Report()
    docs = list(as_docs(read_all(paths, reading, report, nlp), nlp))
    print_report(report)
    return docs


def _to_predict_on(
    references: list[Doc], entities: list[str], reading: ReadOptions, nlp: Language
) -> list[Doc] | None:
    if entities == ["gold"]:
        return evaluating.with_gold_entities(references)
    if entities == ["pipeline"]:
        return None
    others = _read([Path(name) for name in entities], reading, nlp)
    return evaluating.with_entities_of(references, others, nlp)


def _say_what_is_ignored(references: Sequence[Doc], docs: Sequence[Doc], nlp: Language) -> None:
    tally, report = EntityTally([own.predictor for own in relation_components(nlp)]), Report()
    for reference, doc in zip(references, docs, strict=False):
        tally.add(find_mentions(doc), get_doc_id(reference))
    tally.note_ignored(report)
    if docs:
        tally.count_described(report)
    for note in report.describe_notes() + missing_types(report):
        say(note)


def _table(scores: dict[str, Any]) -> str:
    parts = {"All": "rel", "Within a sentence": "rel_intra", "Across sentences": "rel_inter"}
    if len(scores["rel_per_type"]) > 1:
        parts["Related pairs, any label"] = "rel_pair"
    rows = [
        (name, {key: scores[f"{prefix}_{key}"] for key in ("p", "r", "f", "gold")})
        for name, prefix in parts.items()
    ]
    rows += scores["rel_per_type"].items()
    width = max(len(name) for name, _ in rows)
    lines = [f"{'':{width}} {'P':>6} {'R':>6} {'F1':>6} {'Gold':>7}"]
    for name, row in rows:
        percentages = " ".join(f"{100 * row[key]:6.1f}" for key in "prf")
        lines.append(f"{name:{width}} {percentages} {row['gold']:7,}")
    documents = counted(scores["documents"], "documents")
    lines.append(f"\n{documents}, matched by {scores['rel_matched_by']}.")
    low, high = (f"{100 * end:.1f}" for end in scores["rel_f_interval"])
    lines.append(f"With other such documents, the F1 would be from {low} to {high} (95% interval).")
    if scores["not_counted"]:
        lines.append(
            f"Relations not counted, as filtered or not annotated: {scores['not_counted']:,}"
        )
    lines.append(f"Calibration error: {100 * scores['rel_calibration_error']:.1f} points.")
    if "pairs" in scores:
        lines.append(
            f"{scores['pairs']:,} pairs of gold IDs, {scores['pairs_left_out']:,} left out."
        )
    return "\n".join(lines)
