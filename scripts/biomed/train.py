"""Train `biomed` and `cdr`, and before them their teachers."""

import pickle
import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated

import typer

from spacy_docrel.architectures.pretrained import ENCODER, read_weights
from spacy_docrel.formats.record import Record
from spacy_docrel.linking import Linker
from spacy_docrel.pipeline.concept_linker import PACKAGED_LINKER

from ..command import run
from ..distilling.examples import Example, for_relations, usable
from ..distilling.network import Model, State
from ..distilling.parallel import gathered
from ..distilling.school import School
from ..distilling.teaching import labelled, tagged
from ..distilling.training import Shares
from ..distilling.transformer import MODEL, WIDTH, TransformerTeacher
from . import models, sentences, stages
from .corpora import BENCHMARKS, CORPORA
from .examples import example_of
from .labels import CHEMICAL, DISEASE, PIPELINE_TYPES
from .materials import LIBRARY, Materials
from .renaming import recast

# How much the transformer's answer counts on an abstract, against that of the other teacher.
_TRANSFORMER_WEIGHT = 0.7
# For each abstract, how many sentences of each kind are labelled on their own.
_SENTENCES_PER_ABSTRACT = {"biomed": 0.5, "cdr": 0.8}


def main(
    folder: Annotated[Path, typer.Argument(help="Where `scripts.biomed.library` wrote.")],
    transformer: str = MODEL,
    gpu_id: int = -1,
) -> None:
    Course(folder, transformer, gpu_id).student("cdr")


class Course:
    def __init__(self, folder: Path, transformer: str, gpu_id: int) -> None:
        self.data = Materials(pickle.loads((folder / LIBRARY).read_bytes()), self._tag)
        self.school, self.transformer_name = School(folder, self.data.dev, gpu_id), transformer

    def student(self, pipeline: str) -> Model:
        """`biomed` starts from the pretrained encoder, and `cdr` from `biomed`."""
        start = _pretrained("first") if pipeline == "biomed" else _for_cdr(self.student("biomed"))

        def shares() -> Shares:
            answered = self.abstracts(pipeline), self.single_sentences(pipeline)
            return stages.distilling(pipeline, self.data, *answered)

        model = models.student(pipeline).start_from(start)
        return self.school.trained(pipeline, model, shares, stages.DISTILLING)

    def graph_teacher(self, pipeline: str) -> Model:
        model = models.GraphTeacher("biomed").start_from(_pretrained("lstm"))
        model = self.school.trained("graph", model, partial(stages.graph, self.data), stages.GRAPH)
        if pipeline == "biomed":
            return model
        model = models.GraphTeacher("cdr").start_from(_for_cdr(model))
        shares = partial(stages.graph_cdr, self.data)
        return self.school.trained("graph-cdr", model, shares, stages.GRAPH_CDR)

    @cached_property
    def transformer(self) -> Model:
        shares = partial(stages.focused, self.data)
        return self.school.trained("focused", self._tagger, shares, stages.FOCUSED)

    def abstracts(self, pipeline: str) -> list[Example]:
        linker = Linker.from_bytes(PACKAGED_LINKER.read_bytes())
        teachers = {
            self.transformer: _TRANSFORMER_WEIGHT,
            self.graph_teacher(pipeline): 1 - _TRANSFORMER_WEIGHT,
        }

        def linked(record: Record) -> list[Example]:
            mentions = linker.link(record.text, record.mentions)
            return _as_examples(pipeline, replace(record, mentions=mentions))

        return labelled(self._records[pipeline], teachers, pipeline, linked)

    def single_sentences(self, pipeline: str) -> list[Example]:
        """Sentences as they stand, with other names, and with a chemical and a disease in the
        place of other things. Only the transformer reads well enough to label them."""
        number = round(_SENTENCES_PER_ABSTRACT[pipeline] * len(self.data.library.abstracts))

        def some(found: Sequence[sentences.Sentence]) -> list[sentences.Sentence]:
            return random.sample(found, min(number, len(found)))

        named = sentences.naming(self._sentences["cdr"], CHEMICAL, DISEASE)
        plain = some(named if pipeline == "cdr" else self._sentences["biomed"])
        copies = some(2 * named) + [*map(recast, some(self._sentences["biomed"])[::2])]
        chosen = plain + gathered(lambda own: [self.data.renamed(own)], copies)
        records = [Record("", own.text, list(own.mentions)) for own in chosen]
        as_examples = partial(_as_examples, pipeline)
        return for_relations(labelled(records, {self.transformer: 1.0}, pipeline, as_examples))

    @cached_property
    def _tagger(self) -> Model:
        graph = models.GRAPH | {"width": 256}
        heads = {own: models.heads(WIDTH, 128, graph) for own in BENCHMARKS.values()}
        model = TransformerTeacher(self.transformer_name, heads)
        return self.school.trained("broad", model, partial(stages.broad, self.data), stages.BROAD)

    @cached_property
    def _records(self) -> dict[str, list[Record]]:
        return tagged(self.data.library.abstracts, self.transformer, PIPELINE_TYPES)

    @cached_property
    def _sentences(self) -> dict[str, list[sentences.Sentence]]:
        return {
            pipeline: gathered(lambda record: [*sentences.of_record(record)], records)
            for pipeline, records in self._records.items()
        }

    def _tag(self, texts: Sequence[str]) -> list[Record]:
        return tagged(texts, self._tagger, PIPELINE_TYPES)["cdr"]


def _as_examples(pipeline: str, record: Record) -> list[Example]:
    (corpus,) = (CORPORA[name] for name, own in BENCHMARKS.items() if own == pipeline)
    return usable(example_of(record, corpus.types, corpus.questions))


def _for_cdr(model: Model) -> State:
    return {key.replace(".biomed.", ".cdr."): own for key, own in model.state_dict().items()}


def _pretrained(lstm: str) -> State:
    """Return the packaged encoder's weights, under the name that a model has for its BiLSTM."""
    weights = read_weights(ENCODER).items()
    return {"encoder." + key.replace("lstm.", f"{lstm}."): own for key, own in weights}


if __name__ == "__main__":
    run(main)
