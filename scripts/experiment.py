"""Train on a corpus with several seeds, and score it under each protocol.

The number of steps is fixed beforehand, and the last model is scored.
"""

import json
from pathlib import Path
from typing import Annotated, Any

import spacy
import typer

from . import subsets
from .command import run
from .corpora import find_corpus, read_sources
from .protocols import score_protocols
from .training import INITIALIZE, frozen_calibration, train_for

RESULTS = Path("metrics", "experiments")


def main(
    name: str,
    corpus: str,
    steps: Annotated[int, typer.Option(help="Chosen on dev.")],
    config: str = "auto",
    seed: Annotated[list[int], typer.Option(help="May be repeated.")] = [0, 1, 2],  # noqa: B006
    split: Annotated[str, typer.Option(help="What to score: dev or test.")] = "test",
    with_dev: Annotated[bool, typer.Option(help="Train on the dev set too.")] = False,
    threshold: Annotated[
        float | None, typer.Option(help="Use this one, and do not calibrate.")
    ] = None,
    start_from: Annotated[str | None, typer.Option(help="A pipeline to fine-tune.")] = None,
    calibrated_by: Annotated[
        str | None, typer.Option(help="Take each seed's calibration from this experiment on dev.")
    ] = None,
    percent: Annotated[
        list[int] | None, typer.Option(help="Train on each of these shares of the documents.")
    ] = None,
    distinct_lines: Annotated[bool, typer.Option(help="Train on one copy of each line.")] = False,
    without_copies: Annotated[
        bool, typer.Option(help="Leave out training and dev documents that copy a test one.")
    ] = False,
    extra: Annotated[
        list[Path] | None, typer.Option(help="A file of more documents to train on.")
    ] = None,
    override: Annotated[
        list[str] | None, typer.Option(help="Such as training.dropout=0.1.")
    ] = None,
    gpu_id: int = -1,
) -> None:
    if with_dev and (split == "dev" or (threshold is None and not calibrated_by)):
        raise typer.BadParameter(
            "--with-dev leaves nothing to tune on or to score but the test set. "
            "Give --calibrated-by or --threshold, and leave --split out."
        )
    found = find_corpus(corpus)
    train, dev = found.read("train"), found.read("dev")
    scored = dev if split == "dev" else found.read(split)
    if without_copies:
        train, dev = (subsets.without_copies(docs, found.read("test")) for docs in (train, dev))
    training = train + (dev if with_dev else [])
    extras = read_sources(extra) if extra else []
    overrides = {
        key: json.loads(text) for key, _, text in (o.partition("=") for o in override or ())
    }
    if start_from:
        overrides[f"{INITIALIZE}.start_from"] = start_from
    if threshold is not None:
        overrides |= {"components.doc_relation.threshold": threshold, f"{INITIALIZE}.dev": None}
    for share in percent or [100]:
        for number in seed:
            run_name = Path(f"{name}-{share:02}%" if percent else name, f"seed-{number}")
            folder, settings = "training" / run_name, overrides | {"system.seed": number}
            if calibrated_by:
                earlier = spacy.load(Path("training", calibrated_by, run_name.name, "model-last"))
                settings |= frozen_calibration(earlier)
            docs = subsets.sample(training, share, number) if percent else training
            if distinct_lines:
                docs = list(subsets.without_repeated_lines(docs, number))
            nlp, minutes = train_for(steps, config, settings, docs + extras, dev, folder, gpu_id)
            save_result(run_name, minutes, score_protocols(nlp, corpus, split, scored, training))


def save_result(run_name: Path, minutes: float, protocols: dict[str, Any]) -> None:
    result = (RESULTS / run_name).with_suffix(".json")
    result.parent.mkdir(parents=True, exist_ok=True)
    result.write_text(json.dumps({"minutes": minutes, "protocols": protocols}, indent=2))


if __name__ == "__main__":
    run(main)
