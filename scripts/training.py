"""Running `spacy train` for a fixed number of steps, and taking the last model."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from spacy.cli.train import train
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import load_config, load_model

from spacy_docrel import write
from spacy_docrel.pipeline.loading import relation_component

from .prepare import write_config

INITIALIZE = "initialize.components.doc_relation"
# Dev only shows in the log that training worked, for which a part is enough.
_LOGGED_DOCS = 10


def train_for(
    steps: int,
    config: str,
    overrides: dict[str, Any],
    training: Sequence[Doc],
    dev: Sequence[Doc],
    folder: Path,
    gpu_id: int,
) -> tuple[Language, float]:
    """Return the pipeline, which is also `model-last` in the folder, and the minutes it took."""
    schedule = {"max_steps": steps, "eval_frequency": steps, "patience": 0}
    overrides = {f"training.{key}": value for key, value in schedule.items()} | overrides
    write_config(config, training, overrides, folder / "config.cfg")
    paths = {
        "paths.train": _write(training, folder / "train.spacy"),
        "paths.dev": _write(dev[:_LOGGED_DOCS], folder / "logged.spacy"),
    }
    if f"{INITIALIZE}.dev" not in overrides and _relates(folder / "config.cfg"):
        paths[f"{INITIALIZE}.dev"] = _write(dev, folder / "dev.spacy")
    # Unused weights decay into subnormal numbers, which Intel processors are slow to multiply.
    torch.set_flush_denormal(True)
    started = time.perf_counter()
    train(folder / "config.cfg", folder, use_gpu=gpu_id, overrides=paths)
    return load_model(folder / "model-last"), (time.perf_counter() - started) / 60


def frozen_calibration(nlp: Language) -> dict[str, Any]:
    """Return the overrides that give another run this pipeline's calibration and threshold."""
    return {
        INITIALIZE + ".dev": None,
        INITIALIZE + ".calibration": asdict(relation_component(nlp).calibration),
    }


def _relates(config: Path) -> bool:
    return "doc_relation" in load_config(config)["nlp"]["pipeline"]


def _write(docs: Iterable[Doc], path: Path) -> str:
    write(docs, path)
    return str(path)
