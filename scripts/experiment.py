"""Train on a public corpus with several seeds, and score its test set under each protocol.

The number of steps and the threshold are fixed beforehand, and the last model is scored.
"""

import json
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
from spacy.cli.train import train
from spacy.language import Language
from spacy.tokens import Doc

from spacy_docrel import write
from spacy_docrel.evaluation import evaluate, with_gold_entities
from spacy_docrel.mesh import HypernymFilter
from spacy_docrel.pipelines import load_pipeline

from . import subsets
from .command import run
from .corpora import MESH_TREE, find_corpus
from .prepare import write_config
from .sources import fetch

RESULTS = Path("metrics", "experiments")


def main(
    name: str,
    corpus: str,
    steps: Annotated[int, typer.Option(help="Chosen on dev.")],
    config: str = "auto",
    seed: Annotated[list[int], typer.Option(help="May be repeated.")] = [0, 1, 2],  # noqa: B006
    with_dev: Annotated[bool, typer.Option(help="Train on the dev set too.")] = False,
    percent: Annotated[
        list[int] | None, typer.Option(help="Train on each of these shares of the documents.")
    ] = None,
    distinct_lines: Annotated[bool, typer.Option(help="Train on one copy of each line.")] = False,
    override: Annotated[
        list[str] | None, typer.Option(help="Such as training.dropout=0.1.")
    ] = None,
    gpu_id: int = -1,
) -> None:
    found = find_corpus(corpus)
    dev, test = found.read("dev"), found.read("test")
    training = found.read("train") + (dev if with_dev else [])
    overrides = {
        "training.max_steps": steps,
        "training.eval_frequency": steps,
        "training.patience": 0,
        **{key: json.loads(value) for key, _, value in (o.partition("=") for o in override or ())},
    }
    for share in percent or [100]:
        for number in seed:
            run_name = Path(f"{name}-{share:02}%" if percent else name, f"seed-{number}")
            folder = "training" / run_name
            docs = subsets.sample(training, share, number) if percent else training
            used = subsets.without_repeated_lines(docs, number) if distinct_lines else docs
            write_config(config, docs, overrides | {"system.seed": number}, folder / "config.cfg")
            # Dev only shows that training worked, for which a part is enough.
            minutes = _train(folder, used, dev[:10], gpu_id)
            protocols = _score(load_pipeline(str(folder / "model-last")), corpus, test, training)
            result = (RESULTS / run_name).with_suffix(".json")
            result.parent.mkdir(parents=True, exist_ok=True)
            result.write_text(json.dumps({"minutes": minutes, "protocols": protocols}, indent=2))


def _train(folder: Path, training: Iterable[Doc], dev: Iterable[Doc], gpu_id: int) -> float:
    """Run `spacy train` on the folder's config, and return the minutes that it took."""
    paths = {}
    for split, docs in (("train", training), ("dev", dev)):
        paths[f"paths.{split}"] = path = str(folder / f"{split}.spacy")
        write(docs, path)
    started = time.perf_counter()
    train(folder / "config.cfg", folder, use_gpu=gpu_id, overrides=paths)
    return (time.perf_counter() - started) / 60


def _score(
    nlp: Language, corpus: str, test: Sequence[Doc], training: Sequence[Doc]
) -> dict[str, Any]:
    def score(docs: Sequence[Doc], **protocol: Any) -> dict[str, Any]:
        return evaluate(nlp, docs, with_gold_entities(docs), **protocol)

    if corpus == "cdr":
        return {
            "unfiltered": score(test),
            "filtered": score(test, excuse=HypernymFilter(fetch(MESH_TREE))),
        }
    scores = {"all pairs": score(test), "given pairs": score(test, given_pairs=True)}
    if 0 < len(unseen := subsets.unseen(test, training)) < len(test):
        scores["all pairs, no repeats"] = score(unseen)
        scores["given pairs, no repeats"] = score(unseen, given_pairs=True)
    return scores


if __name__ == "__main__":
    run(main)
