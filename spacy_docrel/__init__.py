"""Document-level relation extraction for spaCy."""

from . import factory, linker  # noqa: F401 (registers the components)
from .bundles import load
from .errors import DocRelError, DocRelWarning
from .formats import read, write
from .relations import Entity, Relation, get_relations, has_relations, set_relations

__all__ = [
    "DocRelError",
    "DocRelWarning",
    "Entity",
    "Relation",
    "get_relations",
    "has_relations",
    "load",
    "read",
    "set_relations",
    "write",
]
