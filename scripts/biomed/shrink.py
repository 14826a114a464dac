"""Train a narrow `cdr` on a CPU. Its teachers are the bundled `cdr`, and the bundled `biomed` after
a stage on side effects."""

import pickle
import re
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated

import typer

from spacy_docrel.architectures.pretrained import SHARED_ENCODER, read_weights
from spacy_docrel.formats.record import Record

from ..command import run
from ..distilling.examples import Example
from ..distilling.network import Model, State
from ..distilling.school import School
from ..distilling.teaching import tagged
from ..distilling.training import Shares
from ..subsets import some
from . import models, stages
from .answers import Answers
from .labels import PIPELINE_TYPES
from .library import SIDE_EFFECT_CUE
from .materials import LIBRARY, Materials
from .pipelines import bundled

# For each abstract that speaks of a side effect, this many others are labelled.
_OTHER_ABSTRACTS = 0.3
# On single sentences the bundled `cdr` counts for more, as a transformer taught it to read them.
_READER_WEIGHT = 0.65


def main(
    folder: Annotated[Path, typer.Argument(help="Where `scripts.biomed.library` wrote.")],
    gpu_id: int = -1,
) -> None:
    Course(folder, gpu_id).student()


class Course:
    def __init__(self, folder: Path, gpu_id: int) -> None:
        self.data = Materials(pickle.loads((folder / LIBRARY).read_bytes()), self._tag)
        self.school = School(folder, self.data.dev, gpu_id)
        self.reader = bundled("cdr", "cdr").to(self.school.device)

    def student(self) -> Model:
        model = models.student("cdr").start_from(_lexicon())
        model = self.school.trained("narrow", model, self._shrinking, stages.SHRINKING)
        return self.school.trained("cdr", model, self._reading, stages.READING)

    @cached_property
    def tuned(self) -> Model:
        model = bundled("biomed", "cdr")
        model.encoder.lexicon.requires_grad_(False)
        return self.school.trained("tuned", model, partial(stages.tuning, self.data), stages.TUNING)

    def _shrinking(self) -> Shares:
        teachers = {self.reader: _READER_WEIGHT, self.tuned: 1 - _READER_WEIGHT}
        answered = self._answers.on_sentences("cdr", teachers)
        return stages.shrinking(self.data, self._abstracts, answered)

    def _reading(self) -> Shares:
        answered = self._answers.on_sentences("cdr", {self.reader: 1.0})
        return stages.reading(self.data, self._abstracts, answered)

    @cached_property
    def _abstracts(self) -> list[Example]:
        return self._answers.on_abstracts("cdr", {self.reader: 0.5, self.tuned: 0.5})

    @cached_property
    def _answers(self) -> Answers:
        return Answers(self.data, {"cdr": self._tag(_chosen(self.data.library.abstracts))})

    def _tag(self, texts: Sequence[str]) -> list[Record]:
        return tagged(texts, self.reader, PIPELINE_TYPES)["cdr"]


def _chosen(abstracts: Sequence[str]) -> list[str]:
    with_cue = [own for own in abstracts if re.search(SIDE_EFFECT_CUE, own)]
    others = [own for own in abstracts if not re.search(SIDE_EFFECT_CUE, own)]
    return with_cue + some(others, _OTHER_ABSTRACTS * len(with_cue))


def _lexicon() -> State:
    """Return the parts of `biomed`'s lexicon that suit an encoder of any width."""
    weights = read_weights(SHARED_ENCODER).items()
    parts = ("lexicon.spellings", "lexicon.hidden")
    return {f"encoder.{key}": own for key, own in weights if key.startswith(parts)}


if __name__ == "__main__":
    run(main)
