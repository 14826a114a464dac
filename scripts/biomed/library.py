"""Gather all that `biomed` and `cdr` learn from into one file, which is quick to read again."""

import pickle
import random
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from spacy_docrel.document.plain_text import PlainText
from spacy_docrel.formats.files.opening import DEFAULT_ENCODING, open_text, replacing
from spacy_docrel.formats.record import Record

from ..command import run
from ..number_words import text_files
from ..subsets import without_copies
from . import sentences
from .corpora import BENCHMARKS, CORPORA, dev_records, held_out, training_records
from .materials import LIBRARY, Library

DataShare = Annotated[float, typer.Option(help="Of the data, for a trial.", max=1)]

# The other files have no abstracts, or have those that are held out.
_FILES = ("alzheimer", "bannach", "cohen", "drug-combo", "gene-review", "ner-", "ohsumed", "pmc-")
_N_WORDS = range(60, 401)
SIDE_EFFECT_CUE = r"(?i)-induced|toxic|adverse|side.effect"
# How many abstracts to take with each cue. Most abstracts have no relation to learn.
_QUOTAS = {
    r"mutation|polymorphism|[Aa]llele|variant": 18_000,
    SIDE_EFFECT_CUE: 32_000,
    r"(?i)inhibit|treatment|therapy|express": 22_000,
    "": 6_000,
}


def main(
    folder: Path,
    text: Annotated[Path, typer.Option(help="The running text.")],
    share: DataShare = 1.0,
) -> None:
    thin = partial(thinned, share=share)

    def trainable(found: list[sentences.Sentence]) -> list[sentences.Sentence]:
        return thin([own for own in found if not sentences.is_held_out(own.text)])

    paths = text_files([text])
    # CDR's dev set is as large as its training set, and the teachers need it.
    corpora = {name: thin(training_records(name, with_dev=["cdr"])) for name in CORPORA}
    library = Library(
        corpora,
        {name: thin(dev_records(name)) for name in BENCHMARKS},
        without_held_out(
            [r.text for own in corpora.values() for r in own], thin(chosen_abstracts(paths))
        ),
        trainable(sentences.with_effects()),
        trainable(sentences.without_effects()),
        trainable(sentences.denials(sentences.running_sentences(paths))),
    )
    with replacing(folder / LIBRARY) as draft:
        draft.write_bytes(pickle.dumps(library))


def thinned(items: list, share: float) -> list:
    return items[:: round(1 / share)]


def chosen_abstracts(paths: Sequence[Path]) -> list[str]:
    pool = list(dict.fromkeys(_abstracts(paths)))
    random.Random(0).shuffle(pool)
    chosen: dict[str, None] = {}
    for cue, quota in _QUOTAS.items():
        matching = [own for own in pool if own not in chosen and re.search(cue, own)]
        chosen |= dict.fromkeys(matching[:quota])
    return list(chosen)


def without_held_out(*texts: Sequence[str]) -> list[str]:
    long = (own for part in texts for own in part if len(own.split()) in _N_WORDS)
    records = [Record("", own) for own in dict.fromkeys(PlainText(own).text for own in long)]
    return [record.text for record in without_copies(records, held_out())]


def _abstracts(paths: Sequence[Path]) -> Iterator[str]:
    for path in (path for path in paths if path.name.startswith(_FILES)):
        with open_text(path, DEFAULT_ENCODING) as lines:
            yield from (line.strip() for line in lines if len(line.split()) in _N_WORDS)


if __name__ == "__main__":
    run(main)
