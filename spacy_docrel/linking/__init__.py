"""Entity linking: giving mentions the IDs of MeSH, NCBI Gene and other vocabularies."""

from .keys import TYPES
from .linker import Linker

__all__ = ["TYPES", "Linker"]
