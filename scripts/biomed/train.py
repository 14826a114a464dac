"""Train `biomed` and `cdr`, and before them their teachers."""

import pickle
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated

import typer

from spacy_docrel.architectures.pretrained import ENCODER, read_weights
from spacy_docrel.formats.record import Record

from ..command import run
from ..distilling.examples import Example
from ..distilling.network import Model, State
from ..distilling.school import School
from ..distilling.teaching import tagged
from ..distilling.training import Shares
from ..distilling.transformer import WIDTH, TransformerTeacher
from . import models, stages
from .answers import Answers
from .corpora import BENCHMARKS
from .labels import PIPELINE_TYPES
from .materials import LIBRARY, Materials

# How much the transformer's answer counts on an abstract, against that of the other teacher.
_TRANSFORMER_WEIGHT = 0.7


def main(
    folder: Annotated[Path, typer.Argument(help="Where `scripts.biomed.library` wrote.")],
    transformer: Annotated[str, typer.Argument(help="A DeBERTaV3 model.")],
    gpu_id: int = -1,
) -> None:
    Course(folder, transformer, gpu_id).student("cdr")


class Course:
    def __init__(self, folder: Path, transformer: str, gpu_id: int) -> None:
        self.data = Materials(pickle.loads((folder / LIBRARY).read_bytes()), self._tag)
        self.school, self.transformer_name = School(folder, self.data.dev, gpu_id), transformer

    def student(self, pipeline: str) -> Model:
        """`biomed` starts from the pretrained encoder, and `cdr` from `biomed`."""
        start = _pretrained("first") if pipeline == "biomed" else _for_cdr(self.student("biomed"))

        def shares() -> Shares:
            answered = self.abstracts(pipeline), self.single_sentences(pipeline)
            return stages.distilling(pipeline, self.data, *answered)

        model = models.student(pipeline).start_from(start)
        return self.school.trained(pipeline, model, shares, stages.DISTILLING)

    def graph_teacher(self, pipeline: str) -> Model:
        model = models.GraphTeacher("biomed").start_from(_pretrained("lstm"))
        model = self.school.trained("graph", model, partial(stages.graph, self.data), stages.GRAPH)
        if pipeline == "biomed":
            return model
        model = models.GraphTeacher("cdr").start_from(_for_cdr(model))
        shares = partial(stages.graph_cdr, self.data)
        return self.school.trained("graph-cdr", model, shares, stages.GRAPH_CDR)

    @cached_property
    def transformer(self) -> Model:
        shares = partial(stages.focused, self.data)
        return self.school.trained("focused", self._tagger, shares, stages.FOCUSED)

    def abstracts(self, pipeline: str) -> list[Example]:
        teachers = {
            self.transformer: _TRANSFORMER_WEIGHT,
            self.graph_teacher(pipeline): 1 - _TRANSFORMER_WEIGHT,
        }
        return self._answers.on_abstracts(pipeline, teachers)

    def single_sentences(self, pipeline: str) -> list[Example]:
        """Only the transformer reads well enough to label them."""
        return self._answers.on_sentences(pipeline, {self.transformer: 1.0})

    @cached_property
    def _tagger(self) -> Model:
        graph = models.GRAPH | {"width": 256}
        heads = {own: models.heads(own, WIDTH, 128, graph) for own in BENCHMARKS.values()}
        model = TransformerTeacher(self.transformer_name, heads)
        return self.school.trained("broad", model, partial(stages.broad, self.data), stages.BROAD)

    @cached_property
    def _answers(self) -> Answers:
        records = tagged(self.data.library.abstracts, self.transformer, PIPELINE_TYPES)
        return Answers(self.data, records)

    def _tag(self, texts: Sequence[str]) -> list[Record]:
        return tagged(texts, self._tagger, PIPELINE_TYPES)["cdr"]


def _for_cdr(model: Model) -> State:
    return {key.replace(".biomed.", ".cdr."): own for key, own in model.state_dict().items()}


def _pretrained(lstm: str) -> State:
    """Return the packaged encoder's weights, under the name that a model has for its BiLSTM."""
    weights = read_weights(ENCODER).items()
    return {"encoder." + key.replace("lstm.", f"{lstm}."): own for key, own in weights}


if __name__ == "__main__":
    run(main)
