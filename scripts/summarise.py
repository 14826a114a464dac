"""Print the F1 of the experiments that have run: the mean and standard deviation of the seeds."""

import json
import statistics
from collections.abc import Iterable
from typing import Annotated

import typer

from .command import run
from .experiment import RESULTS

_COLUMNS = {
    "rel_r": "Recall",
    "rel_f": "F1",
    "rel_intra_f": "Within",
    "rel_inter_f": "Across",
    "rel_pair_f": "Any label",
    "rel_calibration_error": "Calibration error",
    "average_precision": "Average precision",
}


def main(
    per_label: Annotated[bool, typer.Option(help="Add a row for each label.")] = False,
) -> None:
    header = ["Experiment", "Seeds", "Minutes", "Protocol", "Documents", "Gold", *_COLUMNS.values()]
    print(f"| {' | '.join(header)} |\n" + "| --- " * len(header) + "|")
    for folder in sorted(RESULTS.glob("*")):
        runs = [json.loads(path.read_text()) for path in sorted(folder.glob("seed-*.json"))]
        start = f"| {folder.name} | {len(runs)} | {statistics.mean(r['minutes'] for r in runs):.1f}"
        for protocol, first in runs[0]["protocols"].items():
            scores = [one_run["protocols"][protocol] for one_run in runs]
            parts = " | ".join(
                _spread(s[key] for s in scores) if key in first else "" for key in _COLUMNS
            )
            print(f"{start} | {protocol} | {first['documents']} | {first['rel_gold']} | {parts} |")
            for label, row in first["rel_per_type"].items() if per_label else ():
                f1 = _spread(s["rel_per_type"].get(label, {"f": 0})["f"] for s in scores)
                print(f"{start} | {protocol}: {label} | | {row['gold']} | | {f1} | | | | | |")


def _spread(values: Iterable[float]) -> str:
    percentages = [100 * value for value in values]
    deviation = f" ± {statistics.stdev(percentages):.1f}" if len(percentages) > 1 else ""
    return f"{statistics.mean(percentages):.1f}{deviation}"


if __name__ == "__main__":
    run(main)
