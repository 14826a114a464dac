"""Document-level relation extraction for spaCy."""

from . import factory, linker  # noqa: F401 (registers the components)
from .bundles import load
from .errors import DocRelError, DocRelWarning
from .formats import read, to_records, write
from .graph import to_graph
from .relations import Entity, Relation, get_relations, has_relations, set_relations
from .view import display

__all__ = [
    "DocRelError",
    "DocRelWarning",
    "Entity",
    "Relation",
    "display",
    "get_relations",
    "has_relations",
    "load",
    "read",
    "set_relations",
    "to_graph",
    "to_records",
    "write",
]
