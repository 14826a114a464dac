"""Where a model goes wrong: its errors in their sentences, and precision against recall."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .errors import missing_extra
from .files import create_text, format_suffix
from .formats.record import Record
from .formats.regions import with_evidence
from .formats.table import COLUMNS, cells, rows_of
from .scorer import Verdict
from .sentences import split_sentences

_MAX_CURVES = 8


def write_errors(records: Iterable[Record], verdicts: Iterable[list[Verdict]], path: Path) -> None:
    """`records` are the gold documents, and `verdicts` those of each."""
    with create_text(path) as file:
        delimiter = "," if format_suffix(path) == ".csv" else "\t"
        writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
        writer.writerow(["error", *COLUMNS])
        for record, own in zip(records, verdicts, strict=True):
            errors = [verdict for verdict in own if verdict.is_gold != verdict.is_predicted]
            sentences = split_sentences(record.text)
            links = [with_evidence(error.link, sentences) for error in errors]
            for error, row in zip(errors, rows_of(replace(record, links=links)), strict=True):
                kind = "missed" if error.is_gold else "wrong"
                writer.writerow([kind, *cells(row | {"score": error.score})])


def precision_and_recall(verdicts: Sequence[Verdict]) -> tuple[np.ndarray, np.ndarray]:
    """Return both for each score as the threshold, from the highest to the lowest."""
    found = sorted(((v.score or 0, v.is_gold) for v in verdicts if v.is_predicted), reverse=True)
    scores, is_right = np.array(found, dtype=float).reshape(-1, 2).T
    last_of_score = np.flatnonzero(np.diff(scores, append=-1))
    n_right, n_gold = is_right.cumsum()[last_of_score], sum(v.is_gold for v in verdicts)
    return n_right / (last_of_score + 1), n_right / max(n_gold, 1)


def new_figure() -> Any:
    try:
        from matplotlib.figure import Figure
    except ImportError as error:
        raise missing_extra("--plot", "plot", error) from error
    return Figure(figsize=(7, 4.5), layout="constrained")


def plot(figure: Any, verdicts: Sequence[Verdict], chosen: tuple[float, float], path: Path) -> None:
    """Draw all relations and the most frequent labels. `chosen` is the model's own recall and
    precision."""
    by_label = defaultdict(list)
    for verdict in verdicts:
        by_label[verdict.link.label].append(verdict)
    labels = sorted(by_label, key=lambda label: -sum(v.is_gold for v in by_label[label]))
    labels = labels[:_MAX_CURVES] if len(labels) > 1 else []
    axes = figure.subplots()
    lines = axes.plot(*precision_and_recall(verdicts)[::-1], color="black", linewidth=2, zorder=3)
    lines += axes.plot(*chosen, "o", color="black")
    for label in labels:
        lines += axes.plot(*precision_and_recall(by_label[label])[::-1], linewidth=1)
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.01), ylim=(0, 1.02))
    axes.grid(alpha=0.3)
    # The space keeps a label that starts with an underscore in the legend.
    names = [f" {name}" for name in ("All relations", "At the threshold", *labels)]
    for text in figure.legend(lines, names, loc="outside right upper").get_texts():
        text.set_parse_math(False)
    figure.savefig(path, dpi=150)
