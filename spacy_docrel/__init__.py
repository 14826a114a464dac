"""Document-level relation extraction for spaCy."""

from . import factory  # noqa: F401 (registers the component)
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
    "read",
    "set_relations",
    "write",
]
