"""Putting the joint model's weights into the spaCy pipelines `biomed` and `cdr`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import safetensors.torch
import spacy
from spacy.language import Language
from thinc.api import Model
from torch import nn

from spacy_docrel.architectures.relabel import named_tensors
from spacy_docrel.architectures.shim import shim_of
from spacy_docrel.document.annotation import Mention
from spacy_docrel.features.batching import Batch
from spacy_docrel.features.schema import Schema
from spacy_docrel.pipeline.learned import Learned

from .labels import CHEMICAL, CID, DISEASE, LABELS, NAMES, TYPES
from .network import GRAPH, NER_WIDTH, JointModel

# For each pipeline and pair of types, what it calls the network's labels.
PIPELINE_NAMES = {"biomed": NAMES, "cdr": {(CHEMICAL, DISEASE): {CID: CID}}}
PIPELINE_TYPES = {"biomed": TYPES, "cdr": (CHEMICAL, DISEASE)}
# Few enough that the words which NER has read wait for the relations.
_BATCH_SIZE = 128


def save_encoder(model: JointModel, path: Path) -> None:
    weights = model.encoder.state_dict().items()
    safetensors.torch.save_file(
        {k: own.half() for k, own in weights if own.is_floating_point()}, path
    )


def assemble(model: JointModel, name: str, encoder_file: Path | None) -> Language:
    """Return the NER and the relations, not yet calibrated. Without a file, the encoder is the
    package's."""
    meta = {"name": name, "license": "MIT", "spacy_version": ">=3.8,<4"}
    nlp = spacy.blank("en", meta=meta, config={"nlp": {"batch_size": _BATCH_SIZE}})
    encoder = {
        "@architectures": "spacy_docrel.SharedBiLSTM.v1",
        "weights": encoder_file and str(encoder_file),
    }
    heads, types, names = model.heads[name], PIPELINE_TYPES[name], PIPELINE_NAMES[name]
    type_rows = [TYPES.index(own) for own in types]

    ner_model = {"@architectures": "spacy_docrel.SpanFinder.v1", "width": NER_WIDTH}
    ner: Any = nlp.add_pipe("word_ner", "ner", config={"model": ner_model | {"encoder": encoder}})
    ner.cfg["labels"] = list(types)
    _fill(ner.model, Batch([], 1, len(types)), heads.ner, {"labels": type_rows})

    sources = {own: label for labels in names.values() for label, own in labels.items()}
    schema = _schema(names, types)
    settings = {
        "exclusive": len(schema.labels) > 1,
        # A label that joins two things of one type has no direction there.
        "symmetric": sorted({label for a, label, b in schema.label_types if a == b}),
        "model": {"@architectures": "spacy_docrel.SalientGraph.v1", **GRAPH, "encoder": encoder},
    }
    relations: Any = nlp.add_pipe("doc_relation", config=settings)
    relations.learned = Learned(schema)
    rows = {"labels": [LABELS.index(sources[own]) for own in schema.labels], "types": type_rows}
    _fill(relations.model, Batch.of([], schema), heads.relations, rows)
    return nlp


def find_mentions_with(nlp: Language, texts: Sequence[str]) -> Iterator[list[Mention]]:
    ner: Any = nlp.get_pipe("ner")
    for batch in spacy.util.minibatch(texts, 1000):
        yield from ner.predict(map(nlp.make_doc, batch))


def _schema(names: Mapping[tuple[str, str], Mapping[str, str]], types: Iterable[str]) -> Schema:
    rows = [(a.casefold(), own, b.casefold()) for (a, b) in names for own in names[a, b].values()]
    return Schema(
        sorted({label for _, label, _ in rows}),
        [own.casefold() for own in types],
        [(a.casefold(), b.casefold(), None, None) for a, b in names],
        rows if len(rows) > 1 else (),
    )


def _fill(model: Model, sizes: Batch, trained: Any, rows: Mapping[str, list[int]]) -> None:
    """Give the model's network the trained weights, with these rows for its labels and types."""
    module: nn.Module = shim_of(model.initialize(X=sizes)).module
    state = trained.state_dict()
    for key, kind in named_tensors(module):
        state[key] = state[key][rows[kind]]
    module.load_state_dict(state)
