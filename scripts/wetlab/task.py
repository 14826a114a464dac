"""What `wetlab` is asked, and the networks that answer."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from spacy_docrel.document.reader import DocReader
from spacy_docrel.features.instances import make_instance
from spacy_docrel.features.schema import Sample, learn_schema
from spacy_docrel.features.targets import pair_targets
from spacy_docrel.formats.record import Record
from spacy_docrel.nn.pairs.fast_context_aware import FastContextAware
from spacy_docrel.preparing.plan import gold_of

from ..distilling.examples import Example, usable
from ..distilling.network import Heads, Model, State, Student
from .corpora import CORPORA

NAME = "wetlab"
READER = DocReader(grouping="mention", segmentation="steps")
MAX_DISTANCE = 8
NER_WIDTH = 128
PAIRS = {"width": 96, "mention_width": 128, "depth": 3}
# The older corpora give these the same meaning, between two things of one sentence.
_AGREED_LABELS = {"Setting", "Measure", "Mod-Link", "Count", "Or", "Using", "Site", "Acts-on"}


class Task:
    """The labels, the types and the candidate pairs are those of WLP-MSTG."""

    def __init__(self, records: Sequence[Record]) -> None:
        samples = (Sample.of(gold_of(record, READER), READER) for record in records)
        self.schema = learn_schema(samples, MAX_DISTANCE)
        spelled = {m.label.casefold(): m.label for record in records for m in record.mentions}
        self.types = [spelled[own] for own in self.schema.entity_types]

    def examples(self, record: Record, conventions: int = 0) -> list[Example]:
        gold, labels = gold_of(record, READER), self.schema.labels
        instance = make_instance(gold.content, READER, self.schema)
        is_asked = np.array([not conventions or own in _AGREED_LABELS for own in labels])
        if conventions:
            sentence = np.zeros(len(instance.entities), dtype=np.int64)
            sentence[instance.mention_entity] = instance.mention_sentence
            instance.pairs = instance.pairs[np.equal(*sentence[instance.pairs].T)]
        targets = pair_targets(instance, gold, labels)
        is_known = np.tile(is_asked, (len(targets), 1))
        marks_type = np.ones(len(self.types), dtype=bool)
        return usable(
            Example(instance, marks_type, targets, is_known, len(gold.facts), conventions)
        )

    def heads(self, word_width: int) -> Heads:
        n_types, n_labels = len(self.types), len(self.schema.labels)
        sizes: Any = {"word_width": word_width, "n_entity_types": n_types, "n_labels": n_labels}
        return Heads(
            FastContextAware(**sizes, **PAIRS),
            word_width=word_width,
            ner_width=NER_WIDTH,
            n_types=n_types,
            n_conventions=len(CORPORA),
            n_rivals=n_labels,
            is_symmetric=False,
        )

    def student(self, start: State) -> Model:
        """It has the width of the encoder that it starts from."""
        width = len(start["encoder.norm.bias"])
        return Student(NAME, self.heads(width), width, learns_spellings=False).start_from(start)
