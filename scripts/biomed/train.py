"""Train `biomed` and `cdr`, one stage at a time. The first five stages make their teachers."""

import gc
import random
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Annotated

import safetensors.torch
import torch
import typer
from torch import nn

from spacy_docrel.architectures.pretrained import ENCODER, read_weights
from spacy_docrel.formats.files.opening import replacing
from spacy_docrel.linking import Linker
from spacy_docrel.pipeline.concept_linker import PACKAGED_LINKER

from ..command import run
from ..number_words import text_files
from ..optimizers import HAS_BFLOAT16
from . import stages
from .abstracts import tagged
from .corpora import BENCHMARKS
from .materials import Materials
from .network import GRAPHS, JointModel, MarkedModel, Model, State, part
from .pipelines import assemble
from .progress import print_dev_scores
from .sentence_teacher import SentenceTeacher
from .teaching import labelled
from .training import Recipe, train, use_bfloat16


class Stage(str, Enum):
    broad = "broad"
    focused = "focused"
    marked = "marked"
    marked_cdr = "marked-cdr"
    sentences = "sentences"
    biomed = "biomed"
    cdr = "cdr"


def main(
    stage: Stage,
    folder: Annotated[Path, typer.Argument(help="Has shared-encoder.safetensors, and each stage.")],
    text: Annotated[Path, typer.Option(help="The running text.")],
    share: Annotated[float, typer.Option(help="Of the data, for a trial.", max=1)] = 1.0,
    seed: int = 0,
) -> None:
    random.seed(seed)
    torch.manual_seed(seed)
    # Millions of examples stay alive throughout, and each full collection would walk through them.
    gc.set_threshold(10**6)
    trainer = _Trainer(folder, stage, text, share)
    with replacing(folder / f"{stage.value}.safetensors") as draft:
        safetensors.torch.save_file(trainer.run().state_dict(), draft)


class _Trainer:
    def __init__(self, folder: Path, stage: Stage, text: Path, share: float) -> None:
        self.folder, self.stage = folder, stage
        deep = Stage.broad if stage is Stage.focused else Stage.focused
        tagger = cache(lambda name: assemble(self._deep(deep), name))
        # Only teachers see the dev sets, so that what ships can be calibrated on them.
        with_dev = stage in (Stage.focused, Stage.marked, Stage.marked_cdr)
        self.data = Materials(with_dev, text_files([text]), tagger, share)

    def run(self) -> nn.Module:
        data = self.data
        match self.stage:
            case Stage.broad:
                encoder = read_weights(self.folder / "shared-encoder.safetensors")
                model = JointModel(encoder, {"biomed": GRAPHS["biomed"]})
                return self._train(model, stages.broad(data), stages.BROAD)
            case Stage.focused:
                return self._train(self._deep(Stage.broad), stages.focused(data), stages.FOCUSED)
            case Stage.marked:
                marked = MarkedModel(read_weights(ENCODER), "biomed")
                return self._train(marked, stages.marked(data), stages.MARKED)
            case Stage.marked_cdr:
                marked = self._marked(Stage.marked, "cdr")
                return self._train(marked, stages.marked_cdr(data), stages.MARKED_CDR)
            case Stage.sentences:
                teacher = SentenceTeacher(HAS_BFLOAT16)
                teacher.train(stages.known_claims(data))
                return teacher.model
            case _:
                return self._distil(self.stage.value)

    def _distil(self, pipeline: str) -> Model:
        """The student is the deep teacher without its second BiLSTM, and with new relations."""
        data, deep = self.data, self._deep(Stage.focused)
        encoder = {k: own for k, own in deep.encoder.state_dict().items() if "second." not in k}
        student = JointModel(encoder, {pipeline: GRAPHS[pipeline]})
        student.heads[pipeline].ner = deep.heads[pipeline].ner

        linker = Linker.from_bytes(PACKAGED_LINKER.read_bytes())
        records = list(tagged(data.abstracts(pipeline), data.tagger(pipeline), linker))
        marked = self._marked(Stage.marked_cdr if pipeline == "cdr" else Stage.marked, pipeline)
        abstracts = labelled(records, [deep, marked], pipeline)

        teacher, answered = SentenceTeacher(HAS_BFLOAT16), data.open_sentences(records)
        teacher.model.load_state_dict(self._state(Stage.sentences))
        teacher.label(answered)
        shares = stages.distilling(pipeline, data, abstracts, answered)
        return self._train(student, shares, stages.DISTILLING)

    def _train(self, model: Model, shares: stages.Shares, recipe: Recipe) -> Model:
        if HAS_BFLOAT16:
            use_bfloat16(model)
        return train(model, shares, recipe, print_dev_scores)

    def _deep(self, stage: Stage) -> JointModel:
        state = self._state(stage)
        graphs = dict.fromkeys(BENCHMARKS.values(), GRAPHS["biomed"])
        model = JointModel(part(state, "encoder."), graphs)
        model.load_heads(state)
        return model

    def _marked(self, stage: Stage, pipeline: str) -> MarkedModel:
        state = self._state(stage)
        model = MarkedModel(part(state, "encoder."), pipeline)
        model.load_heads(state)
        return model

    def _state(self, stage: Stage) -> State:
        return safetensors.torch.load_file(self.folder / f"{stage.value}.safetensors")


if __name__ == "__main__":
    run(main)
