"""Document-level relation extraction for spaCy."""

from .document.relations import (
    Entity,
    Relation,
    get_relations,
    has_relations,
    set_coverage,
    set_relations,
)
from .document.storage import get_doc_id, get_metadata, set_doc_id, set_metadata
from .errors import DocRelError, DocRelWarning
from .formats import read, to_records, write
from .graph.merging import to_graph
from .pipeline import concept_linker, dictionary_linker, factory, ner  # noqa: F401 (registers the components)
from .pipeline.loading import load
from .view.page import display
from .workflow.describing import to_workflow

__all__ = [
    "DocRelError",
    "DocRelWarning",
    "Entity",
    "Relation",
    "display",
    "get_doc_id",
    "get_metadata",
    "get_relations",
    "has_relations",
    "load",
    "read",
    "set_coverage",
    "set_doc_id",
    "set_metadata",
    "set_relations",
    "to_graph",
    "to_records",
    "to_workflow",
    "write",
]
