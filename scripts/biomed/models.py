"""The teachers of `biomed` and `cdr`, and the students that ship."""

from typing import Any

import torch
from torch import Tensor

from spacy_docrel.nn.encoders.context_encoder import ContextEncoder
from spacy_docrel.nn.graph.salient_graph import SalientGraph

from ..distilling.lessons import Lesson
from ..distilling.network import Heads, Model, Student, with_vectors
from .corpora import CORPORA
from .labels import BIORED_LABELS, LABELS, PIPELINE_TYPES, TYPES

GRAPH: dict[str, Any] = {
    "width": 192,
    "node_width": 64,
    "edge_width": 32,
    "rgcn_layers": 1,
    "walk_steps": 0,
    "statements": True,
    "salience": True,
    "rival_layers": 2,
    "reader_width": 0,
}
# The widths of the encoder and of the NER, and the relation network.
# `cdr` has one label to find, and so can be narrower and quicker.
STUDENTS: dict[str, tuple[int, int, dict[str, Any]]] = {
    "biomed": (320, 128, GRAPH | {"walk_steps": 2, "reader_width": 192}),
    "cdr": (192, 64, GRAPH | {"width": 96, "reader_width": 96}),
}


def heads(pipeline: str, word_width: int, ner_width: int, graph: dict[str, Any]) -> Heads:
    sizes: Any = {"word_width": word_width, "n_entity_types": len(TYPES), "n_labels": len(LABELS)}
    return Heads(
        SalientGraph(**sizes, **graph),
        word_width=word_width,
        ner_width=ner_width,
        n_types=len(PIPELINE_TYPES[pipeline]),
        n_conventions=len(CORPORA),
        n_rivals=len(BIORED_LABELS),
        is_symmetric=True,
    )


def student(pipeline: str) -> Student:
    """`cdr` keeps the spellings of `biomed`, so that the package has that table once."""
    own = heads(pipeline, *STUDENTS[pipeline])
    return Student(pipeline, own, STUDENTS[pipeline][0], learns_spellings=pipeline == "biomed")


class GraphTeacher(Model):
    """The document graph, on an encoder that sees where the mentions are."""

    def __init__(self, pipeline: str, width: int = 256) -> None:
        encoder = with_vectors(ContextEncoder, width=width, n_entity_types=len(TYPES))
        super().__init__(
            encoder, {pipeline: heads(pipeline, width, 128, GRAPH | {"walk_steps": 2})}
        )

    def read(self, embedded: Tensor, lesson: Lesson) -> Tensor:
        rows = torch.arange(len(embedded), device=embedded.device)
        return self.encoder.read(embedded, rows, lesson.layout)
