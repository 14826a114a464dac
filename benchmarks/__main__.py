import os
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Annotated

import loky
import spacy
import typer

from scripts.command import run
from spacy_docrel import DocRelError

from . import models, reading, scale
from .measure import Row
from .workflows import workflows

Case = Callable[[Path, int], Iterable[Row]]

_CORPORA = {"biomed": "biored", "cdr": "cdr", "wetlab": "mstg"}
CASES: dict[str, list[Case]] = {
    "bundles": [partial(models.bundle, corpus, name) for name, corpus in _CORPORA.items()],
    "graphs": [
        partial(models.architecture, "cdr", "document_graph"),
        partial(models.architecture, "cdr", "document_graph_paper"),
        models.dense_baseline,
    ],
    "protocols": [
        partial(models.architecture, "wlp", config)
        for config in ("fast_context_aware", "context_aware", "gp_gnn")
    ],
    "long": [
        scale.full_text,
        *(
            partial(scale.long_document, corpus, name, n_words, task)
            for corpus, name, longest in (("cdr", "cdr", 125_000), ("mstg", "wetlab", 30_000))
            for task in ("`nlp(doc)`", "`nlp(text)`", "train")
            for n_words in (longest // 10, longest)
        ),
    ],
    "extract": [
        scale.start_to_exit,
        *(partial(scale.extraction, is_raw) for is_raw in (False, True)),
        partial(scale.large_extraction, 50_000),
    ],
    "workflows": [partial(workflows, n_docs) for n_docs in (100, 1_000)],
    "convert": [partial(scale.conversion, n_docs) for n_docs in (3_000, 30_000)],
    "reading": [partial(reading.reading, n_docs) for n_docs in (4_000, 40_000)],
}


def main(
    groups: Annotated[list[str] | None, typer.Argument(help=", ".join(CASES))] = None,
    threads: Annotated[int, typer.Option(help="For each process.")] = 1,
    gpu_id: int = -1,
) -> None:
    """Print the table. Each case has a process of its own, so that its memory is its own too."""
    if unknown := set(groups or ()) - CASES.keys():
        raise DocRelError(f"There is no group {min(unknown)!r}. Choose from: {', '.join(CASES)}.")
    os.environ["OMP_NUM_THREADS"] = str(threads)
    print("| Model | Input | Task | Result | Peak memory |\n" + "| --- " * 5 + "|")
    for case in (case for group in groups or CASES for case in CASES[group]):
        with loky.ProcessPoolExecutor(1) as pool:
            for row in pool.submit(_run, case, gpu_id).result():
                print(f"| {' | '.join(row)} |", flush=True)


def _run(case: Case, gpu_id: int) -> list[Row]:
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    with tempfile.TemporaryDirectory() as folder:
        return list(case(Path(folder), gpu_id))


if __name__ == "__main__":
    run(main)
