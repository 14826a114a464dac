"""Train a transformer on the protocols, and then `wetlab` on what it makes of their variations."""

from functools import cached_property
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
from ..distilling.transformer import MODEL, WIDTH, TransformerTeacher
from .corpora import CORPORA, Library
from .task import NAME, READER, Task
from .variations import names_in, parts, renamed

TEACHING = Recipe(0.0012, 2_500, 0.1, 0.02, hiding=0.05)
DISTILLING = Recipe(0.003, 12_000, 0.1, 0.04, hiding=0.0)
_TEACHER_PAIRS = {"width": 192, "mention_width": 256, "depth": 3}
# Each protocol is cut in this many ways, and renamed in this many.
_N_CUTS, _N_RENAMINGS = 4, 4


def main(
    folder: Annotated[Path, typer.Argument(help="Where `scripts.wetlab.corpora` wrote.")],
    transformer: str = MODEL,
    gpu_id: int = -1,
) -> None:
    encoder = {f"encoder.{key}": own for key, own in read_weights(SHARED_ENCODER).items()}
    Course(folder, transformer, gpu_id).student(encoder)


class Course:
    def __init__(self, folder: Path, transformer: str, gpu_id: int) -> None:
        self.library, self.transformer = Library.at(folder), transformer
        self.task = Task(self.library.training[CORPORA[0]])
        dev = gathered(self.task.examples, self.library.dev)
        self.school = School(folder, {NAME: dev}, gpu_id)

    def student(self, start: State) -> Model:
        model = self.task.student().start_from(start)
        return self.school.trained(NAME, model, self._distilling, DISTILLING)

    @cached_property
    def teacher(self) -> Model:
        heads = {NAME: self.task.heads(WIDTH, _TEACHER_PAIRS)}
        # WLP-MSTG has a space between any two words, by which its rules must not be told.
        model = TransformerTeacher(self.transformer, heads, sees_spaces=False)
        return self.school.trained("wetlab-teacher", model, self._teaching, TEACHING)

    def _teaching(self) -> Shares:
        own, *others = self._annotated
        others_shares = [
            Share(choose(examples), repeats / _N_CUTS)
            for examples in others
            for choose, repeats in ((for_mentions, 0.7), (for_relations, 1))
        ]
        own_shares = Share(for_mentions(own), 5 / _N_CUTS), Share(for_relations(own), 14 / _N_CUTS)
        return {NAME: [*own_shares, *others_shares]}

    def _distilling(self) -> Shares:
        records = [record for own in self.library.training.values() for record in own]
        names = names_in(records)
        texts = [part.text for part in gathered(parts, records)]
        texts += gathered(
            lambda r: [renamed(own, names) for own in parts(r)], _N_RENAMINGS * records
        )
        found = tagged(texts, self.teacher, {NAME: self.task.types}, READER.segmentation)[NAME]
        answered = labelled(found, {self.teacher: 1.0}, NAME, self.task.examples)
        return {NAME: [Share(answered, 6), Share(self._annotated[0], 12 / _N_CUTS)]}

    @cached_property
    def _annotated(self) -> list[list[Example]]:
        """By corpus."""

        def examples(record: Record, conventions: int) -> list[Example]:
            return [own for part in parts(record) for own in self.task.examples(part, conventions)]

        return [
            gathered(lambda r, n=number: examples(r, n), _N_CUTS * self.library.training[name])  # type: ignore[misc]
            for number, name in enumerate(CORPORA)
        ]


if __name__ == "__main__":
    run(main)
