"""Time each config on the test set of a corpus: `python -m benchmarks.speed [CORPUS...]`.

Each model trains for a few steps only, since its speed does not depend on its accuracy.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import spacy
import torch
import typer
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed, load_config, load_model_from_config, minibatch

from scripts.bundle import CORPORA
from scripts.command import run
from scripts.corpora import ROOT, find_corpus
from spacy_docrel import load, write
from spacy_docrel.evaluation import with_gold_entities

CONFIGS = {
    "cdr": ("document_graph", "document_graph_paper"),
    "wlp": ("fast_context_aware", "context_aware", "gp_gnn"),
    "mstg": ("fast_context_aware",),
}
_TRAINING_DOCS = 100


def docs_per_second(work: Callable[[], object], n_docs: int) -> str:
    started = time.perf_counter()
    work()
    return f"{n_docs / (time.perf_counter() - started):,.0f}"


def time_training(nlp: Language, docs: Sequence[Doc]) -> str:
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in docs]
    optimizer = nlp.initialize(lambda: examples)
    # The first update sets up kernels and the optimizer's state.
    nlp.update(examples[-2:], sgd=optimizer)
    batches = minibatch(examples[:_TRAINING_DOCS], nlp.config["training"]["batcher"]["size"])
    return docs_per_second(
        lambda: [nlp.update(batch, sgd=optimizer) for batch in batches], _TRAINING_DOCS
    )


def time_prediction(nlp: Language, docs: Sequence[Doc], gpu_id: int) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        nlp.to_disk(folder)
        write(docs, Path(folder, "in.spacy"))
        return time_interfaces(nlp, docs, [folder, f"{folder}/in.spacy"], gpu_id)


def time_bundle(name: str, docs: Sequence[Doc], gpu_id: int) -> list[str]:
    texts = [doc.text for doc in docs]
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(texts):
            Path(folder, f"{number}.txt").write_text(text, encoding="utf-8")
        return time_interfaces(load(name), texts, [name, folder], gpu_id)


def time_interfaces(
    nlp: Language, inputs: Sequence[Doc | str], arguments: list[str], gpu_id: int
) -> list[str]:
    """`arguments` give `docrel extract` the same model and input."""
    nlp(inputs[0])
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "spacy_docrel", "extract", *arguments, "-o", "out.tsv"]
        command.append(f"--gpu-id={gpu_id}")
        runs: list[Callable[[], object]] = [
            lambda: [nlp(item) for item in inputs],
            lambda: list(nlp.pipe(inputs)),
            lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True),
        ]
        return [docs_per_second(work, len(inputs)) for work in runs]


def main(corpora: Annotated[list[str] | None, typer.Argument()] = None, gpu_id: int = -1) -> None:
    device = f"{torch.get_num_threads()} thread(s)"
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
        device = torch.cuda.get_device_name()
    print(f"Documents a second, on {device}.\n")
    print("| Corpus | Config | Training | `nlp(doc)` | `nlp.pipe` | `docrel extract` |")
    print("| --- " * 6 + "|")
    for name in corpora or CONFIGS:
        corpus = find_corpus(name)
        training, test = corpus.read("train"), with_gold_entities(corpus.read("test"))
        for config in CONFIGS[name]:
            fix_random_seed(0)
            nlp = load_model_from_config(
                load_config(ROOT / "configs" / f"{config}.cfg"), auto_fill=True
            )
            speeds = [time_training(nlp, training), *time_prediction(nlp, test, gpu_id)]
            print(f"| {name} | `{config}` | {' | '.join(speeds)} |", flush=True)
        for bundle in (bundle for bundle, own in CORPORA.items() if own == name):
            speeds = time_bundle(bundle, test, gpu_id)
            print(f"| {name} | `{bundle}`, from raw text | | {' | '.join(speeds)} |", flush=True)


if __name__ == "__main__":
    run(main)
