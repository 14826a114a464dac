import json
from pathlib import Path
from typing import Annotated, Any

import typer

from .. import evaluation
from ..errors import DocRelError
from ..files import DEFAULT_ENCODING, replacing
from ..formats import Report
from ..mesh import HypernymFilter
from . import options
from .common import load, print_report, progress, protect_inputs, read_all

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


def evaluate(
    model: options.Model,
    inputs: options.Inputs,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A JSON file to write.")
    ] = None,
    entities: Entities = None,
    mesh_tree: MeshTree = None,
    given_pairs: GivenPairs = False,
    threshold: options.Threshold = None,
    input_format: options.From = None,
    encoding: options.Encoding = DEFAULT_ENCODING,
    gpu_id: options.GpuId = -1,
) -> None:
    """Score a pipeline on annotated documents."""
    entities = entities or ["gold"]
    if given_pairs and entities != ["gold"]:
        raise DocRelError("--given-pairs labels pairs of gold entities. Leave --entities out.")
    if output:
        protect_inputs([*inputs, *map(Path, entities), *filter(None, [mesh_tree])], output)
    excuse = HypernymFilter(mesh_tree) if mesh_tree else None
    nlp = load(model, threshold, gpu_id)
    report = Report()
    references = list(progress(read_all(inputs, nlp, input_format, encoding, report), "documents"))
    print_report(report)
    if entities == ["gold"]:
        docs = evaluation.with_gold_entities(references)
    elif entities == ["pipeline"]:
        docs = evaluation.without_entities(references, nlp)
    else:
        report = Report()
        others = read_all([Path(name) for name in entities], nlp, None, encoding, report)
        docs = evaluation.with_entities_of(references, others, nlp)
        print_report(report)
    scores = evaluation.evaluate(
        nlp, references, progress(docs, "documents"), excuse=excuse, given_pairs=given_pairs
    )
    typer.echo(_table(scores))
    if output:
        protocol = {"entities": entities, "filtered": bool(mesh_tree), "given_pairs": given_pairs}
        with replacing(output) as draft:
            draft.write_text(json.dumps(protocol | scores, indent=2) + "\n", encoding="utf-8")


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
    lines.append(f"\n{scores['documents']:,} documents, matched by {scores['rel_matched_by']}.")
    lines.append(f"Calibration error: {100 * scores['rel_calibration_error']:.1f} points.")
    if "pairs" in scores:
        lines.append(
            f"{scores['pairs']:,} pairs of gold IDs, {scores['pairs_left_out']:,} left out."
        )
    return "\n".join(lines)
