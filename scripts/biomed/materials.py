"""The annotated examples of the stages of training. Each is prepared when first asked for."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from spacy_docrel.formats.record import Record

from ..distilling.examples import Example, usable
from ..distilling.parallel import gathered
from . import sentences
from .corpora import BENCHMARKS, CORPORA, SIDE_EFFECTS
from .examples import example_of
from .labels import CHEMICAL, DISEASE
from .renaming import joined, renamed
from .sentences import Sentence, draw_denials, naming

LIBRARY = "library.pickle"
_MAX_OPENING = 120


class Library(NamedTuple):
    """What `scripts.biomed.library` gathers."""

    corpora: dict[str, list[Record]]
    dev: dict[str, list[Record]]
    abstracts: list[str]  # plain texts, for the teachers to label
    with_effects: list[Sentence]
    without_effects: list[Sentence]
    denials: list[Sentence]


@dataclass
class Materials:
    library: Library
    # Finds the chemicals and the diseases of texts.
    tag: Callable[[Sequence[str]], list[Record]]

    @cached_property
    def examples(self) -> dict[str, list[Example]]:
        return {name: examples_of(name, own) for name, own in self.library.corpora.items()}

    @cached_property
    def dev(self) -> dict[str, list[Example]]:
        """By pipeline."""
        return {BENCHMARKS[name]: examples_of(name, own) for name, own in self.library.dev.items()}

    @cached_property
    def cdr_without_dev(self) -> list[Example]:
        ids = {record.id for record in self.library.dev["cdr"]}
        return examples_of("cdr", [own for own in self.library.corpora["cdr"] if own.id not in ids])

    @cached_property
    def side_effects(self) -> dict[str, list[Example]]:
        """The corpora that a machine labelled, with only what `cdr` is asked. ChemDisGene was
        curated by the rules of CDR, but on abstracts of any topic."""
        conventions = {"pubtator3": _conventions("pubtator3"), "chemdisgene": 0}
        return {
            name: [
                e._replace(conventions=own) for e in gathered(_for_cdr, self.library.corpora[name])
            ]
            for name, own in conventions.items()
        }

    @cached_property
    def single_sentences(self) -> list[Example]:
        """Those whose answers are known, and copies of them with other names."""
        unstated, denied = map(self._tagged, (self.library.without_effects, self.library.denials))
        # Few denials name a chemical, so one is borrowed from another sentence.
        openings = [own for own in naming(unstated, CHEMICAL) if len(own.text) <= _MAX_OPENING]
        drawn = draw_denials(naming(denied, DISEASE), len(openings) * 4)
        borrowing = [joined(random.choice(openings), own) for own in drawn]
        unstated, denied = (naming(own, CHEMICAL, DISEASE) for own in (unstated, denied))
        originals = 3 * (self._stated + unstated) + draw_denials(denied, 4 * len(denied))
        every = [*self._stated, *unstated, *denied, *map(self.renamed, originals + borrowing)]
        return gathered(lambda own: usable(sentences.as_example(own)), every)

    def renamed(self, sentence: Sentence) -> Sentence:
        return renamed(sentence, self._stated)

    @cached_property
    def _stated(self) -> list[Sentence]:
        return naming(self._tagged(self.library.with_effects), CHEMICAL, DISEASE)

    def _tagged(self, found: Sequence[Sentence]) -> list[Sentence]:
        records = self.tag([own.text for own in found])
        return [own._replace(mentions=r.mentions) for own, r in zip(found, records, strict=True)]


def examples_of(name: str, records: Sequence[Record]) -> list[Example]:
    corpus = CORPORA[name]
    found = gathered(lambda r: usable(example_of(r, corpus.types, corpus.questions)), records)
    return [own._replace(conventions=_conventions(name)) for own in found]


def _conventions(name: str) -> int:
    return 0 if name in BENCHMARKS else 1 + list(CORPORA).index(name)


def _for_cdr(record: Record) -> list[Example]:
    mentions = [mention for mention in record.mentions if mention.label in (CHEMICAL, DISEASE)]
    return usable(example_of(replace(record, mentions=mentions), (), SIDE_EFFECTS))
