"""Print the F1 of the experiments that have run: the mean and standard deviation of the seeds."""

import json
import statistics
from collections.abc import Iterable
from typing import Annotated

import typer

from .command import run
from .experiment import RESULTS


def main(
    per_label: Annotated[bool, typer.Option(help="Add a row for each label.")] = False,
) -> None:
    print("| Experiment | Seeds | Minutes | Protocol | Documents | Gold | F1 | Within | Across |")
    print("| --- " * 9 + "|")
    for folder in sorted(RESULTS.glob("*")):
        runs = [json.loads(path.read_text()) for path in sorted(folder.glob("seed-*.json"))]
        start = f"| {folder.name} | {len(runs)} | {statistics.mean(r['minutes'] for r in runs):.1f}"
        for protocol, first in runs[0]["protocols"].items():
            scores = [one_run["protocols"][protocol] for one_run in runs]
            parts = " | ".join(
                _spread(s[f"{part}_f"] for s in scores)
                for part in ("rel", "rel_intra", "rel_inter")
            )
            print(f"{start} | {protocol} | {first['documents']} | {first['rel_gold']} | {parts} |")
            for label, row in first["rel_per_type"].items() if per_label else ():
                f1 = _spread(s["rel_per_type"].get(label, {"f": 0})["f"] for s in scores)
                print(f"{start} | {protocol}: {label} | | {row['gold']} | {f1} | | |")


def _spread(values: Iterable[float]) -> str:
    percentages = [100 * value for value in values]
    deviation = f" ± {statistics.stdev(percentages):.1f}" if len(percentages) > 1 else ""
    return f"{statistics.mean(percentages):.1f}{deviation}"


if __name__ == "__main__":
    run(main)
