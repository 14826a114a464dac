"""Teach the bundled `biomed` to read denials, on a CPU. Only its relation network changes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from spacy_docrel.formats.record import Record

from ..command import run
from ..distilling.examples import Example, for_relations, usable
from ..distilling.network import Model
from ..distilling.school import School
from ..distilling.teaching import tagged
from ..distilling.training import Shares
from ..number_words import text_files
from ..subsets import some
from . import sentences, stages
from .answers import on_abstracts, on_sentences
from .corpora import dev_records, training_records
from .denials import NEGATION, take_back
from .labels import CHEMICAL, DISEASE, PIPELINE_TYPES
from .library import DataShare, chosen_abstracts, thinned, without_held_out
from .materials import examples_of
from .pipelines import bundled
from .renaming import recast, renamed
from .sentences import Sentence

_N_ABSTRACTS, _N_PLAIN_SENTENCES, _N_NEGATED_SENTENCES = 6_000, 20_000, 70_000
_N_RECAST = 6_000


def main(
    folder: Path,
    text: Annotated[Path, typer.Option(help="The running text.")],
    share: DataShare = 1.0,
    gpu_id: int = -1,
) -> None:
    school = School(folder, {"biomed": examples_of("biored", dev_records("biored"))}, gpu_id)
    model = bundled("biomed", "biomed").to(school.device)
    model.encoder.requires_grad_(False)
    shares = partial(_shares, model, text_files([text]), share)
    school.trained("biomed", model, shares, stages.REREADING)


def _shares(model: Model, paths: Sequence[Path], share: float) -> Shares:
    """The model labels the text itself, so that it changes only where it is corrected."""
    teachers = {model: 1.0}
    pool = [own for own in chosen_abstracts(paths) if NEGATION.search(own)]
    records = _tag(without_held_out(some(pool, share * _N_ABSTRACTS)), model)
    plain = some(
        [s for own in records for s in sentences.of_record(own)], share * _N_PLAIN_SENTENCES
    )
    negated = _tag(some(_negated(paths), share * _N_NEGATED_SENTENCES), model)
    abstracts = for_relations(on_abstracts(records, teachers, "biomed"))
    single = on_sentences([own.record for own in plain] + negated, teachers, "biomed")
    denied = take_back(abstracts + single)
    reports = _reports(plain, model, share)
    biored = examples_of("biored", thinned(training_records("biored"), share))
    return stages.rereading(biored, abstracts, single, reports, denied)


def _reports(plain: Sequence[Sentence], model: Model, share: float) -> list[Example]:
    """Return the sentences of case reports, and others with a chemical and a disease put in.
    Without them, the model goes back to relating any two that are named together."""
    cases = thinned(sentences.with_effects() + sentences.without_effects(), share)
    cases = [own for own in cases if not sentences.is_held_out(own.text)]
    tagged_cases = (
        own._replace(mentions=[m for m in record.mentions if m.label in (CHEMICAL, DISEASE)])
        for own, record in zip(cases, _tag([own.text for own in cases], model), strict=True)
    )
    cases = sentences.naming(tagged_cases, CHEMICAL, DISEASE)
    unstated = [own for own in cases if not own.effects]
    known = cases + [renamed(own, cases) for own in 3 * unstated]
    others = [renamed(recast(own), cases).record for own in some(plain, share * _N_RECAST)]
    return usable(*map(sentences.as_example, known)) + on_sentences(others, {model: 1.0}, "biomed")


def _tag(texts: Sequence[str], model: Model) -> list[Record]:
    return tagged(texts, model, PIPELINE_TYPES)["biomed"]


def _negated(paths: Sequence[Path]) -> list[str]:
    found = dict.fromkeys(filter(NEGATION.search, sentences.running_sentences(paths)))
    return [own for own in found if not sentences.is_held_out(own)]


if __name__ == "__main__":
    run(main)
