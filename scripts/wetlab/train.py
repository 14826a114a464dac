"""Train `wetlab` on the protocols and their variations, and on a transformer's answers if asked."""

from functools import cached_property, partial
from pathlib import Path
from typing import Annotated

import typer

from spacy_docrel.architectures.pretrained import SHARED_ENCODER, read_weights
from spacy_docrel.formats.record import Record

from ..command import run
from ..distilling.examples import Example, for_mentions, for_relations
from ..distilling.network import Model, State
from ..distilling.parallel import gathered
from ..distilling.school import School
from ..distilling.teaching import labelled, tagged
from ..distilling.training import Recipe, Share, Shares
from ..distilling.transformer import WIDTH, TransformerTeacher
from .corpora import CORPORA, Library
from .task import NAME, READER, Task
from .variations import names_in, parts, renamed

ALONE = Recipe(0.002, 1_500, 0.2, 0.05, hiding=0.05, adversarial=0.02)
TEACHING = Recipe(0.0012, 2_500, 0.1, 0.02, hiding=0.05)
DISTILLING = Recipe(0.003, 12_000, 0.1, 0.04, hiding=0.0)
_TEACHER_PAIRS = {"width": 192, "mention_width": 256, "depth": 3}
# Each protocol is cut in this many ways.
_N_CUTS = 5


def main(
    folder: Annotated[Path, typer.Argument(help="Where `scripts.wetlab.corpora` wrote.")],
    teacher: Annotated[str | None, typer.Option(help="A DeBERTaV3 model. It needs a GPU.")] = None,
    gpu_id: int = -1,
) -> None:
    encoder = {f"encoder.{key}": own for key, own in read_weights(SHARED_ENCODER).items()}
    Course(folder, teacher, gpu_id).student(encoder)


class Course:
    def __init__(self, folder: Path, transformer: str | None, gpu_id: int) -> None:
        self.library, self.transformer = Library.at(folder), transformer
        self.task = Task(self.library.training[CORPORA[0]])
        self.names = names_in(r for own in self.library.training.values() for r in own)
        dev = gathered(self.task.examples, self.library.dev)
        self.school = School(folder, {NAME: dev}, gpu_id)

    def student(self, start: State) -> Model:
        model = self.task.student(start)
        if self.transformer:
            return self.school.trained(NAME, model, self._distilling, DISTILLING)
        return self.school.trained(NAME, model, self._alone, ALONE)

    @cached_property
    def teacher(self) -> Model:
        heads = {NAME: self.task.heads(WIDTH, _TEACHER_PAIRS)}
        # WLP-MSTG has a space between any two words, by which its rules must not be told.
        model = TransformerTeacher(str(self.transformer), heads, sees_spaces=False)
        return self.school.trained("wetlab-teacher", model, self._teaching, TEACHING)

    def _alone(self) -> Shares:
        own, *others = self._annotated
        copies = gathered(partial(self._examples, 0, True), _N_CUTS * self._own_records)
        repeats = [(own, 6), (copies, 5), *((examples, 1) for examples in others)]
        return {NAME: [Share(examples, epochs / _N_CUTS) for examples, epochs in repeats]}

    def _teaching(self) -> Shares:
        own, *others = self._annotated
        repeats = [(for_mentions(own), 5.0), (for_relations(own), 14)]
        repeats += [
            (choose(other), 1) for other in others for choose in (for_mentions, for_relations)
        ]
        return {NAME: [Share(examples, epochs / _N_CUTS) for examples, epochs in repeats]}

    def _distilling(self) -> Shares:
        records = [record for own in self.library.training.values() for record in own]
        texts = [part.text for part in gathered(parts, records)]
        texts += gathered(
            lambda r: [renamed(own, self.names).text for own in parts(r)], 4 * records
        )
        found = tagged(texts, self.teacher, {NAME: self.task.types}, READER.segmentation)[NAME]
        answered = labelled(found, {self.teacher: 1.0}, NAME, self.task.examples)
        return {NAME: [Share(answered, 6), Share(self._annotated[0], 12 / _N_CUTS)]}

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
