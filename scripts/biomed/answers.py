"""What teachers answer about the abstracts of the running text, and about their sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from spacy_docrel.formats.record import Record
from spacy_docrel.pipeline.concept_linker import packaged_linker

from ..distilling.examples import Example, for_relations, usable
from ..distilling.network import Model
from ..distilling.parallel import gathered
from ..distilling.teaching import labelled
from ..subsets import some
from . import sentences
from .corpora import BENCHMARKS, CORPORA
from .examples import example_of
from .labels import CHEMICAL, DISEASE
from .materials import Materials
from .renaming import recast
from .sentences import Sentence

# How much the answer of each counts.
Teachers = Mapping[Model, float]

# For each abstract, how many sentences of each kind are labelled on their own.
_SENTENCES_PER_ABSTRACT = {"biomed": 0.5, "cdr": 0.8}


@dataclass
class Answers:
    data: Materials
    # By pipeline, the abstracts with the mentions that a teacher found.
    records: Mapping[str, Sequence[Record]]

    def on_abstracts(self, pipeline: str, teachers: Teachers) -> list[Example]:
        return on_abstracts(self.records[pipeline], teachers, pipeline)

    def on_sentences(self, pipeline: str, teachers: Teachers) -> list[Example]:
        """Sentences as they stand, with other names, and with a chemical and a disease in the
        place of other things."""
        number = _SENTENCES_PER_ABSTRACT[pipeline] * len(self.records[pipeline])
        named = sentences.naming(self._sentences["cdr"], CHEMICAL, DISEASE)
        others = self._sentences.get("biomed", self._sentences["cdr"])
        plain = some(named if pipeline == "cdr" else others, number)
        copies = some(2 * named, number) + [*map(recast, some(others, number)[::2])]
        chosen = plain + gathered(lambda own: [self.data.renamed(own)], copies)
        return on_sentences([own.record for own in chosen], teachers, pipeline)

    @cached_property
    def _sentences(self) -> dict[str, list[Sentence]]:
        return {
            pipeline: gathered(lambda record: [*sentences.of_record(record)], records)
            for pipeline, records in self.records.items()
        }


def on_abstracts(records: Sequence[Record], teachers: Teachers, pipeline: str) -> list[Example]:
    linker = packaged_linker()

    def linked(record: Record) -> list[Example]:
        mentions = linker.link(record.text, record.mentions)
        return _as_examples(pipeline, replace(record, mentions=mentions))

    return labelled(records, teachers, pipeline, linked)


def on_sentences(records: Sequence[Record], teachers: Teachers, pipeline: str) -> list[Example]:
    with_pairs = [own for own in records if len(own.mentions) > 1]
    return for_relations(labelled(with_pairs, teachers, pipeline, partial(_as_examples, pipeline)))


def _as_examples(pipeline: str, record: Record) -> list[Example]:
    (corpus,) = (CORPORA[name] for name, own in BENCHMARKS.items() if own == pipeline)
    return usable(example_of(record, corpus.types, corpus.questions))
