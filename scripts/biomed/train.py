"""Train the joint model, one stage at a time."""

import gc
import random
from enum import Enum
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import safetensors.torch
import torch
import typer

from spacy_docrel.formats.files.opening import replacing

from ..command import run
from ..number_words import text_files
from . import stages
from .corpora import BENCHMARKS, CORPORA, dev_records, training_records
from .examples import example_of, usable
from .network import JointModel
from .pipelines import PIPELINE_NAMES, assemble, find_mentions_with, save_encoder
from .progress import dev_scores
from .training import train, use_bfloat16


class Stage(str, Enum):
    broad = "broad"
    focused = "focused"


def main(
    stage: Stage,
    start: Annotated[Path, typer.Argument(help="The pretrained encoder, or the stage before.")],
    output: Path,
    text: Annotated[Path | None, typer.Option(help="Running text, for its denials.")] = None,
    with_dev: Annotated[bool, typer.Option(help="Train on the benchmarks' dev sets too.")] = False,
    bfloat16: Annotated[bool, typer.Option(help="Off, on a CPU that lacks it.")] = True,
    seed: int = 0,
) -> None:
    records = {name: training_records(name, with_dev=with_dev) for name in CORPORA}
    examples = {
        name: list(usable(example_of(r, own.types, own.questions) for r in records[name]))
        for name, own in CORPORA.items()
    }
    random.seed(seed)
    torch.manual_seed(seed)
    pipelines = ["biomed"] if stage is Stage.broad else list(PIPELINE_NAMES)
    model = JointModel.of(safetensors.torch.load_file(start), pipelines)
    if stage is Stage.broad:
        shares, recipe = stages.broad(examples), stages.BROAD
    else:
        texts = text_files([text] if text else [])
        shares, recipe = stages.focused(records, examples, _finders(model), texts), stages.FOCUSED
    if bfloat16:
        use_bfloat16(model)
    # Otherwise each full collection walks through all the examples.
    gc.freeze()
    trained = train(model, shares, recipe, _print_dev_scores)
    with replacing(output) as draft:
        safetensors.torch.save_file(trained.state_dict(), draft)


def _finders(model: JointModel) -> dict[str, stages.MentionFinder]:
    with TemporaryDirectory() as folder:
        save_encoder(model, path := Path(folder, "encoder.safetensors"))
        return {n: partial(find_mentions_with, assemble(model, n, path)) for n in PIPELINE_NAMES}


def _print_dev_scores(model: JointModel) -> None:
    for name, pipeline in BENCHMARKS.items():
        corpus = CORPORA[name]
        examples = [example_of(r, corpus.types, corpus.questions) for r in dev_records(name)]
        print(f"  {name} dev: {dev_scores(model, pipeline, examples)}", flush=True)


if __name__ == "__main__":
    run(main)
