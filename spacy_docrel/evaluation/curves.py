"""Precision against recall, as the threshold falls."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import missing_extra
from .matching import Outcome

_MAX_CURVES = 8


def precision_and_recall(outcomes: Sequence[Outcome]) -> tuple[np.ndarray, np.ndarray]:
    """Return both for each score as the threshold, from the highest to the lowest."""
    found = sorted(((o.score or 0, o.is_right) for o in outcomes if o.predicted), reverse=True)
    scores, is_right = np.array(found, dtype=float).reshape(-1, 2).T
    last_of_score = np.flatnonzero(np.diff(scores, append=-1))
    n_right, n_gold = is_right.cumsum()[last_of_score], _count_gold(outcomes)
    return n_right / (last_of_score + 1), n_right / max(n_gold, 1)


def new_figure() -> Any:
    try:
        from matplotlib.figure import Figure
    except ImportError as error:
        raise missing_extra("--plot", "plot", error) from error
    return Figure(figsize=(7, 4.5), layout="constrained")


def plot(figure: Any, outcomes: Sequence[Outcome], chosen: tuple[float, float], path: Path) -> None:
    """Draw all relations and the most frequent labels. `chosen` is the model's own recall and
    precision."""
    by_label = defaultdict(list)
    for outcome in outcomes:
        by_label[outcome.label].append(outcome)
    labels = sorted(by_label, key=lambda label: -_count_gold(by_label[label]))
    labels = labels[:_MAX_CURVES] if len(labels) > 1 else []
    axes = figure.subplots()
    lines = axes.plot(*precision_and_recall(outcomes)[::-1], color="black", linewidth=2, zorder=3)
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


def _count_gold(outcomes: Sequence[Outcome]) -> int:
    return sum(outcome.gold is not None for outcome in outcomes)
