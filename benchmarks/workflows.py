"""Protocols to workflows, in Python and on the command line."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from spacy_docrel import load, to_workflow

from .measure import Row, docrel, rate, repeated, save_texts, seconds, test_set


def workflows(n_docs: int, folder: Path, gpu_id: int) -> Iterator[Row]:
    texts = [record.text for record in repeated(test_set("mstg"), n_docs)]
    row = partial(Row, "`wetlab`", f"mstg, {n_docs:,}, raw text")
    docs = list(load("wetlab").pipe(texts))
    yield row("`to_workflow`", rate(n_docs, seconds(lambda: list(map(to_workflow, docs)))))
    corpus = save_texts(texts, folder / "in.jsonl")
    elapsed, memory = docrel("workflow", corpus, "-o", folder / "steps.json")
    yield row("`docrel workflow`", rate(n_docs, elapsed), memory)
