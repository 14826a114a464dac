"""Putting the joint model's weights into the spaCy pipelines `biomed` and `cdr`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import spacy
from spacy.language import Language
from thinc.api import Model
from torch import nn

from spacy_docrel.architectures.pretrained import start_from_weights
from spacy_docrel.architectures.relabel import named_tensors
from spacy_docrel.architectures.shim import shim_of
from spacy_docrel.document.annotation import Mention
from spacy_docrel.features.batching import Batch
from spacy_docrel.features.schema import Schema
from spacy_docrel.nn.encoders.shared_encoder import depth_of
from spacy_docrel.pipeline.learned import Learned

from .labels import CHEMICAL, CID, DISEASE, LABELS, NAMES, TYPES
from .network import NER_WIDTH, JointModel

# For each pipeline and pair of types, what it calls the network's labels.
PIPELINE_NAMES = {"biomed": NAMES, "cdr": {(CHEMICAL, DISEASE): {CID: CID}}}
PIPELINE_TYPES = {"biomed": TYPES, "cdr": (CHEMICAL, DISEASE)}
# Few enough that the words which NER has read wait for the relations.
_BATCH_SIZE = 128


def assemble(model: JointModel, name: str) -> Language:
    """Return the NER and the relations, not yet calibrated."""
    meta = {"name": name, "license": "MIT", "spacy_version": ">=3.8,<4"}
    nlp = spacy.blank("en", meta=meta, config={"nlp": {"batch_size": _BATCH_SIZE}})
    encoder = {"@architectures": "spacy_docrel.SharedBiLSTM.v1"}
    heads, types, names = model.heads[name], PIPELINE_TYPES[name], PIPELINE_NAMES[name]
    graph = dict(model.graphs[name])
    type_rows = [TYPES.index(own) for own in types]

    ner_model = {"@architectures": "spacy_docrel.SpanFinder.v1", "width": NER_WIDTH}
    ner: Any = nlp.add_pipe("word_ner", "ner", config={"model": ner_model | {"encoder": encoder}})
    ner.cfg["labels"] = list(types)
    _fill(ner.model, Batch([], 1, len(types)), model.encoder, heads.ner, {"labels": type_rows})

    sources = {own: label for labels in names.values() for label, own in labels.items()}
    schema = _schema(names, types)
    settings = {
        "exclusive": len(schema.labels) > 1,
        # A label that joins two things of one type has no direction there.
        "symmetric": sorted({label for a, label, b in schema.label_types if a == b}),
        "model": {"@architectures": "spacy_docrel.SalientGraph.v1", "encoder": encoder} | graph,
    }
    relations: Any = nlp.add_pipe("doc_relation", config=settings)
    relations.learned = Learned(schema)
    rows = {"labels": [LABELS.index(sources[own]) for own in schema.labels], "types": type_rows}
    _fill(relations.model, Batch.of([], schema), model.encoder, heads.relations, rows)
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


def _fill(
    model: Model, sizes: Batch, encoder: nn.Module, trained: Any, rows: Mapping[str, list[int]]
) -> None:
    """Give the model the trained weights, with these rows for its labels and types."""
    shim, below = shim_of(model.initialize(X=sizes)), encoder.state_dict()
    start_from_weights(model.layers[0], below, depth=depth_of(below))
    shim.build(**shim.cfg | {"word_width": model.layers[0].get_dim("nO")})
    module: nn.Module = shim.module
    state = trained.state_dict()
    for key, kind in named_tensors(module):
        state[key] = state[key][rows[kind]]
    module.load_state_dict(state)
