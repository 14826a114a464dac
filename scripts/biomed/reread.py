"""Teach the bundled `biomed` to read denials, on a CPU. Only its relation network changes."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from spacy_docrel.formats.record import Record

from ..command import run
from ..distilling.examples import Example, for_relations
from ..distilling.network import Model
from ..distilling.school import School
from ..distilling.teaching import tagged
from ..distilling.training import Shares
from ..number_words import text_files
from . import sentences, stages
from .answers import on_abstracts, on_sentences
from .corpora import dev_records, training_records
from .denials import NEGATION, take_back
from .labels import PIPELINE_TYPES
from .library import chosen_abstracts, without_held_out
from .materials import examples_of
from .pipelines import bundled

_N_ABSTRACTS, _N_PLAIN_SENTENCES, _N_NEGATED_SENTENCES = 6_000, 20_000, 70_000


def main(
    folder: Path,
    text: Annotated[Path, typer.Option(help="The running text.")],
    gpu_id: int = -1,
) -> None:
    school = School(folder, {"biomed": examples_of("biored", dev_records("biored"))}, gpu_id)
    model = bundled("biomed", "biomed").to(school.device)
    model.encoder.requires_grad_(False)
    school.trained("biomed", model, lambda: _shares(model, text_files([text])), stages.REREADING)


def _shares(model: Model, paths: Sequence[Path]) -> Shares:
    """The model labels the text itself, so that it changes only where it is corrected."""

    def tag(texts: Sequence[str]) -> list[Record]:
        return tagged(texts, model, PIPELINE_TYPES)["biomed"]

    pool = [own for own in chosen_abstracts(paths) if NEGATION.search(own)]
    abstracts = tag(without_held_out(_some(pool, _N_ABSTRACTS)))
    plain = _some([s for own in abstracts for s in sentences.of_record(own)], _N_PLAIN_SENTENCES)
    single = [Record("", own.text, list(own.mentions)) for own in plain]
    single += tag(_some(_negated(paths), _N_NEGATED_SENTENCES))
    answered: list[list[Example]] = [
        for_relations(on_abstracts(abstracts, {model: 1.0}, "biomed")),
        on_sentences(single, {model: 1.0}, "biomed"),
    ]
    denied = take_back([own for part in answered for own in part])
    return stages.rereading(examples_of("biored", training_records("biored")), *answered, denied)


def _negated(paths: Sequence[Path]) -> list[str]:
    found = dict.fromkeys(filter(NEGATION.search, sentences.running_sentences(paths)))
    return [own for own in found if not sentences.is_held_out(own)]


def _some[Item](items: Sequence[Item], number: int) -> list[Item]:
    return random.sample(items, min(number, len(items)))


if __name__ == "__main__":
    run(main)
