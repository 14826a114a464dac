"""Abstracts without annotation, with the mentions that a pipeline finds in them."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from spacy.language import Language

from spacy_docrel.document.content import Content
from spacy_docrel.formats.files.opening import DEFAULT_ENCODING, open_text
from spacy_docrel.formats.record import Record
from spacy_docrel.linking import Linker

from ..subsets import without_copies
from .corpora import BENCHMARKS, benchmark
from .pipelines import find_mentions_with

# The other files have no abstracts, or have those that are held out.
_FILES = ("alzheimer", "bannach", "cohen", "drug-combo", "gene-review", "ner-", "ohsumed", "pmc-")
_N_WORDS = range(60, 401)
_VARIANT = re.compile(r"mutation|polymorphism|[Aa]llele|variant")
_HARM = re.compile(r"(?i)-induced|toxic|adverse|side.effect")
_ANY = re.compile("")
# For each pipeline, how many abstracts with each cue. Most abstracts have no relation to learn.
_QUOTAS = {
    "biomed": {_VARIANT: 10_000, _HARM: 8_000, _ANY: 12_000},
    "cdr": {_HARM: 16_000, _ANY: 4_000},
}


def choose_abstracts(pipeline: str, paths: Sequence[Path]) -> list[Record]:
    """None of them is a dev or test document of a benchmark, or a copy of one."""
    pool = list(dict.fromkeys(_abstracts(paths)))
    random.Random(pipeline).shuffle(pool)
    chosen: dict[str, None] = {}
    for cue, quota in _QUOTAS[pipeline].items():
        chosen |= dict.fromkeys(
            [own for own in pool if own not in chosen and cue.search(own)][:quota]
        )
    held_out = [
        r for name in BENCHMARKS for split in ("dev", "test") for r in benchmark(name, split)
    ]
    return without_copies([Record(str(n), text) for n, text in enumerate(chosen)], held_out)


def tagged(records: Sequence[Record], nlp: Language, linker: Linker) -> Iterator[Record]:
    """Yield the plain texts, with linked mentions."""
    texts = [Content(record.text).plain.text for record in records]
    for record, text, found in zip(records, texts, find_mentions_with(nlp, texts), strict=True):
        yield Record(record.id, text, linker.link(text, found))


def _abstracts(paths: Sequence[Path]) -> Iterator[str]:
    for path in (path for path in paths if path.name.startswith(_FILES)):
        with open_text(path, DEFAULT_ENCODING) as lines:
            yield from (line.strip() for line in lines if len(line.split()) in _N_WORDS)
