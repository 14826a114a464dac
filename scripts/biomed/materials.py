"""What the stages of training read. Each part is prepared when a stage first asks for it."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from spacy.language import Language

from spacy_docrel.formats.record import Record

from . import sentences
from .abstracts import choose_abstracts
from .corpora import CORPORA, SIDE_EFFECTS, training_records
from .examples import Example, example_of, usable
from .labels import CHEMICAL, DISEASE
from .pipelines import find_mentions_with
from .renaming import joined, renamed
from .sentences import Sentence, draw_denials, naming

Item = TypeVar("Item")

_N_DONORS, _N_BORROWING, _MAX_OPENING = 10, 4_000, 120
_N_TAGGED, _N_ASKED, _MAX_ASKED = 70_000, 30_000, 200


@dataclass
class Materials:
    with_dev: bool
    texts: Sequence[Path]
    # Gives the pipeline of this name whose NER finds the mentions where none are annotated.
    tagger: Callable[[str], Language]
    share: float = 1.0

    @cached_property
    def records(self) -> dict[str, list[Record]]:
        return {n: self._some(training_records(n, with_dev=self.with_dev)) for n in CORPORA}

    @cached_property
    def examples(self) -> dict[str, list[Example]]:
        return {
            name: list(usable(example_of(r, own.types, own.questions) for r in self.records[name]))
            for name, own in CORPORA.items()
        }

    @cached_property
    def side_effects(self) -> dict[str, list[Example]]:
        """The corpora that a machine labelled, with only what `cdr` is asked."""
        names = "pubtator3", "chemdisgene"
        return {name: list(usable(map(_for_cdr, self.records[name]))) for name in names}

    def with_found_mentions(self, corpus: str, pipeline: str) -> list[Example]:
        """From raw text, some mentions are wrong or missing, or not joined into one entity."""
        records, questions = self.records[corpus], CORPORA[corpus].questions
        found = find_mentions_with(self.tagger(pipeline), [record.text for record in records])
        pairs = zip(records, found, strict=True)
        return list(usable(example_of(r, (), questions, own) for r, own in pairs))

    def abstracts(self, pipeline: str) -> list[Record]:
        return self._some(choose_abstracts(pipeline, self.texts))

    @cached_property
    def single_sentences(self) -> tuple[list[Example], list[Example]]:
        """Those whose answers are known, and copies of them with other names."""
        unstated = self._tagged(sentences.without_effects())
        denied = self._tagged(sentences.denials(self._running_sentences))
        # Few denials name a chemical, so one is borrowed from another sentence.
        openings = [own for own in naming(unstated, CHEMICAL) if len(own.text) <= _MAX_OPENING]
        drawn = draw_denials(naming(denied, DISEASE), round(self.share * _N_BORROWING))
        borrowing = [joined(random.choice(openings), own) for own in drawn]
        unstated, denied = (naming(own, CHEMICAL, DISEASE) for own in (unstated, denied))
        originals = 3 * (self._stated + unstated) + draw_denials(denied, 4 * len(denied))
        copies = map(self._renamed, originals + borrowing)
        return _as_examples(self._stated + unstated + denied), _as_examples([*copies])

    def open_sentences(self, tagged: Sequence[Record]) -> list[Example]:
        """Sentences of the running text whose answers are not known. Half have other names."""
        likely = sentences.likely_statements(self._running_sentences, tagged)
        random.shuffle(likely)
        named = naming(self._tagged(likely[:_N_TAGGED]), CHEMICAL, DISEASE)
        chosen = [own for own in named if len(own.text) <= _MAX_ASKED][:_N_ASKED]
        return _as_examples([*chosen[::2], *map(self._renamed, chosen[1::2])])

    @cached_property
    def _stated(self) -> list[Sentence]:
        return naming(self._tagged(sentences.with_effects()), CHEMICAL, DISEASE)

    @cached_property
    def _running_sentences(self) -> list[str]:
        return list(sentences.running_sentences(self.texts))

    def _tagged(self, found: Sequence[Sentence]) -> list[Sentence]:
        kept = self._some([own for own in found if not sentences.is_held_out(own.text)])
        mentions = find_mentions_with(self.tagger("cdr"), [own.text for own in kept])
        return [own._replace(mentions=sorted(m)) for own, m in zip(kept, mentions, strict=True)]

    def _renamed(self, sentence: Sentence) -> Sentence:
        return renamed(sentence, random.sample(self._stated, _N_DONORS))

    def _some(self, items: list[Item]) -> list[Item]:
        return items[:: round(1 / self.share)]


def _for_cdr(record: Record) -> Example:
    mentions = [mention for mention in record.mentions if mention.label in (CHEMICAL, DISEASE)]
    return example_of(replace(record, mentions=mentions), (), SIDE_EFFECTS)


def _as_examples(found: Sequence[Sentence]) -> list[Example]:
    return list(usable(map(sentences.as_example, found)))
