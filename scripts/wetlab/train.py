"""Train `wetlab`: two teachers learn from the protocols, and one of them then from both."""

from collections.abc import Callable
from copy import deepcopy
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated

import typer

from spacy_docrel.architectures.pretrained import SHARED_ENCODER, read_weights
from spacy_docrel.formats.record import Record
from spacy_docrel.pipeline.defaults import GENERAL_TRANSFORMER

from ..command import run
from ..distilling.examples import Example, for_mentions
from ..distilling.network import Model
from ..distilling.parallel import gathered
from ..distilling.school import School
from ..distilling.teaching import reconsidered, tagged
from ..distilling.training import Recipe, Share, Shares
from ..distilling.transformer import WIDTH, TransformerTeacher
from ..subsets import without_copies
from .corpora import CORPORA, Library
from .task import NAME, READER, Task
from .variations import names_in, parts, renamed

ALONE = Recipe(0.002, 1_500, 0.2, 0.05, hiding=0.05, adversarial=0.02)
TEACHING = Recipe(0.0015, 700, 0.1, 0.02, hiding=0.0)
DISTILLING = Recipe(0.002, 1_500, 0.1, 0.04, hiding=0.0)
_TRANSFORMER_RATE_SCALE, _TRANSFORMER_EPOCHS, _TRANSFORMER_WEIGHT = 0.1, 4, 0.5
# Each protocol is cut in this many ways.
_N_CUTS = 5
_N_RENAMED_COPIES = 3


def main(
    folder: Annotated[Path, typer.Argument(help="Where `scripts.wetlab.corpora` wrote.")],
    teacher: Annotated[str, typer.Option(help="A DeBERTaV3 model.")] = GENERAL_TRANSFORMER,
    gpu_id: int = -1,
) -> None:
    Course(folder, teacher, gpu_id).student()


class Course:
    def __init__(self, folder: Path, transformer_name: str, gpu_id: int) -> None:
        self.library, self.transformer_name = Library.at(folder), transformer_name
        self.task = Task(self.library.training[CORPORA[0]])
        self.names = names_in(r for own in self.library.training.values() for r in own)
        dev = gathered(self.task.examples, self.library.dev)
        self.school = School(folder, {NAME: dev}, gpu_id)

    def student(self) -> Model:
        return self.school.trained(NAME, deepcopy(self.alone), self._distilling, DISTILLING)

    @cached_property
    def alone(self) -> Model:
        """The student, before it has a teacher."""
        encoder = {f"encoder.{key}": own for key, own in read_weights(SHARED_ENCODER).items()}
        return self.school.trained("wetlab-alone", self.task.student(encoder), self._alone, ALONE)

    @cached_property
    def transformer(self) -> Model:
        """It learns the mentions first, and then the relations with them."""
        model = TransformerTeacher(
            self.transformer_name,
            {NAME: self.task.heads(WIDTH)},
            # WLP-MSTG has a space between any two words, by which its rules must not be told.
            sees_spaces=False,
            sees_mentions=False,
            learn_rate_scale=_TRANSFORMER_RATE_SCALE,
        )
        self.school.trained("wetlab-tagger", model, partial(self._teaching, for_mentions), TEACHING)
        return self.school.trained("wetlab-teacher", model, partial(self._teaching, list), TEACHING)

    def _alone(self) -> Shares:
        own, *others = self._annotated
        copies = gathered(partial(self._examples, 0, True), _N_CUTS * self._own_records)
        repeats = [(own, 6), (copies, 5), *((examples, 1) for examples in others)]
        return {NAME: [Share(examples, epochs / _N_CUTS) for examples, epochs in repeats]}

    def _teaching(self, choose: Callable[[list[Example]], list[Example]]) -> Shares:
        return {NAME: [Share(choose(self._annotated[0]), _TRANSFORMER_EPOCHS / _N_CUTS)]}

    def _distilling(self) -> Shares:
        teachers = {self.transformer: _TRANSFORMER_WEIGHT, self.alone: 1 - _TRANSFORMER_WEIGHT}
        answered = reconsidered(self._with_predicted_mentions(), teachers, NAME)
        return {NAME: [Share(answered, 3), Share(self._annotated[0], 4 / _N_CUTS)]}

    def _with_predicted_mentions(self) -> list[Example]:
        """Return the protocols that only the other corpora have, and renamed copies of all."""
        known = self._own_records
        new = without_copies(self.library.training[CORPORA[-1]], known)
        cut = gathered(parts, 2 * new)
        copies = gathered(parts, _N_RENAMED_COPIES * (known + new))
        cut += [renamed(own, self.names) for own in copies]
        types = {NAME: self.task.types}
        found = tagged([own.text for own in cut], self.alone, types, READER.segmentation)[NAME]
        return gathered(self.task.examples, found)

    @property
    def _own_records(self) -> list[Record]:
        return self.library.training[CORPORA[0]]

    @cached_property
    def _annotated(self) -> list[list[Example]]:
        """By corpus."""
        return [
            gathered(partial(self._examples, number, False), _N_CUTS * self.library.training[name])
            for number, name in enumerate(CORPORA)
        ]

    def _examples(self, conventions: int, renames: bool, record: Record) -> list[Example]:
        cut = (renamed(part, self.names) if renames else part for part in parts(record))
        return [example for part in cut for example in self.task.examples(part, conventions)]


if __name__ == "__main__":
    run(main)
