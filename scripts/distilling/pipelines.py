"""Putting a student's weights into a spaCy pipeline."""

from collections.abc import Mapping, Sequence
from typing import Any

import spacy
from spacy.language import Language
from thinc.api import Model
from torch import nn

from spacy_docrel.architectures.pretrained import start_from_weights
from spacy_docrel.architectures.relabel import named_tensors
from spacy_docrel.architectures.shim import shim_of
from spacy_docrel.features.batching import Batch
from spacy_docrel.features.schema import Schema
from spacy_docrel.nn.encoders.shared_encoder import depth_of
from spacy_docrel.pipeline.learned import Learned
from spacy_docrel.pipeline.loading import relation_component

from .network import Model as Trained
from .network import State

ENCODER = {"@architectures": "spacy_docrel.SharedBiLSTM.v1"}
# Few enough that the words which NER has read wait for the relations.
_BATCH_SIZE = 128


def as_pipeline(
    student: Trained,
    types: Sequence[str],
    schema: Schema,
    label_rows: Sequence[int],
    settings: Mapping[str, Any],
) -> Language:
    """Return the NER and the relations, not yet calibrated. The types are the student's first, and
    `label_rows` says which of its outputs each label of the schema is."""
    ((name, heads),) = student.heads.items()
    meta = {"name": name, "license": "MIT", "spacy_version": ">=3.8,<4"}
    nlp = spacy.blank("en", meta=meta, config={"nlp": {"batch_size": _BATCH_SIZE}})
    finder = {"@architectures": "spacy_docrel.SpanFinder.v1", "encoder": ENCODER}
    ner_settings = {
        "segmentation": settings.get("segmentation", "sentences"),
        "model": finder | {"width": heads.ner.narrow.out_features},
    }
    ner: Any = nlp.add_pipe("word_ner", "ner", config=ner_settings)
    ner.cfg["labels"], type_rows = list(types), list(range(len(types)))
    _fill(ner.model, Batch([], 1, len(types)), student.encoder, heads.ner, {})
    relations: Any = nlp.add_pipe("doc_relation", config=dict(settings))
    relations.learned = Learned(schema)
    rows = {"labels": list(label_rows), "types": type_rows}
    _fill(relations.model, Batch.of([], schema), student.encoder, heads.relations, rows)
    return nlp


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
        state[key] = state[key][rows.get(kind, slice(None))]
    module.load_state_dict(state)


def as_state(nlp: Language, trained: Trained, label_rows: Mapping[int, int]) -> State:
    """Undo `as_pipeline`. `label_rows` says which of the pipeline's labels each output takes."""
    ((name, heads),) = trained.heads.items()
    ner: Any = nlp.get_pipe("ner")
    types = range(heads.n_types)
    rows = {"types": dict(zip(types, types, strict=True)), "labels": label_rows}
    parts = {
        "encoder": (trained.encoder, ner.model.layers[0], {}),
        f"heads.{name}.ner": (heads.ner, ner.model, {"labels": rows["types"]}),
        f"heads.{name}.relations": (heads.relations, relation_component(nlp).model, rows),
    }
    state: State = {}
    for prefix, (module, model, own_rows) in parts.items():
        packed, fresh = shim_of(model).module.state_dict(), module.state_dict()
        for key, kind in named_tensors(module):
            fresh[key][list(own_rows[kind])] = packed[key][list(own_rows[kind].values())]
            packed[key] = fresh[key]
        state |= {f"{prefix}.{key}": own for key, own in packed.items()}
    return state
