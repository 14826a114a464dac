from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import typer

from ..formats.files.opening import DEFAULT_ENCODING
from ..formats.files.source import ReadOptions
from ..formats.record import as_records
from ..formats.report import Report
from ..preparing.plan import Plan, make_plan
from ..preparing.survey import Survey, concerns, schema_for, survey
from . import options
from .common import for_users, print_report, read_all

_MAX_TYPE_PAIRS = 30


def check(
    inputs: options.Inputs,
    grouping: options.Grouping = None,
    symmetric: options.Symmetric = None,
    input_format: options.From = None,
    encoding: options.Encoding = DEFAULT_ENCODING,
    layer: options.Layers = None,
) -> None:
    """Show what is in the data, and what could not be learned. Give the training set first."""
    reading, report = ReadOptions(input_format, encoding, layer or ()), Report()
    splits = [list(as_records(read_all([path], reading, report))) for path in inputs]
    print_report(report)
    plan = make_plan(splits[0], grouping, symmetric or ())
    schema = schema_for(splits[0], plan)
    names, surveys = (
        [for_users(str(path)) for path in inputs],
        [survey(s, plan, schema) for s in splits],
    )
    typer.echo(describe_plan(plan))
    for title, rows in _tables(surveys):
        typer.echo("\n" + _table([(title, *names), *rows]))
    if problems := list(concerns(names, surveys, plan)):
        typer.echo("\n" + "\n".join(f"- {problem}" for problem in problems))


def describe_plan(plan: Plan) -> str:
    reach = "" if plan.max_distance is None else f", up to {plan.max_distance} apart"
    kind = "entities" if plan.reader.grouping == "entity" else "mentions"
    plain = f"Relations are between {kind}. The text is read in {plan.reader.segmentation}{reach}."
    if symmetric := sorted(plan.reader.symmetric):
        return f"{plain} These labels have no direction: {', '.join(symmetric)}."
    return plain


def _tables(surveys: Sequence[Survey]) -> Iterator[tuple[str, list[tuple[str, ...]]]]:
    def totals(own: Survey) -> dict[str, str]:
        return {
            "Documents": f"{own.n_documents:,}",
            "Mentions": f"{own.entity_labels.total():,}",
            "Relations": f"{own.labels.total():,}",
            "Across sentences": f"{own.n_across_sentences / max(own.labels.total(), 1):.1%}",
            "Candidate pairs": f"{own.n_candidates:,}",
            "Recall that candidates allow": f"{own.recall:.1%}",
        }

    columns = [totals(own) for own in surveys]
    yield "", [(name, *(column[name] for column in columns)) for name in columns[0]]
    yield "Relation label", _counts([own.labels for own in surveys])
    yield "Entity label", _counts([own.entity_labels for own in surveys])
    pairs = _counts([_without_labels(own.type_pairs) for own in surveys])
    if len(pairs) > _MAX_TYPE_PAIRS:
        rest = f"and {len(pairs) - _MAX_TYPE_PAIRS} rarer pairs"
        pairs[_MAX_TYPE_PAIRS:] = [(rest, *[""] * len(surveys))]
    yield "Type pair", pairs


def _without_labels(type_pairs: Counter[tuple[str, str, str]]) -> Counter[str]:
    return Counter(f"{head or '?'} -> {tail or '?'}" for head, _, tail in type_pairs.elements())


def _counts(columns: Sequence[Counter[str]]) -> list[tuple[str, ...]]:
    total = sum(columns, Counter[str]())
    names = sorted(total, key=lambda name: (-total[name], name))
    return [(name, *(f"{column[name]:,}" for column in columns)) for name in names]


def _table(rows: Iterable[tuple[str, ...]]) -> str:
    first, *others = zip(*rows, strict=True)
    columns = [[cell.ljust(max(28, *map(len, first))) for cell in first]]
    columns += [[cell.rjust(max(8, *map(len, own))) for cell in own] for own in others]
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))
