from .table import VectorTable, load_vectors

__all__ = ["VectorTable", "load_vectors"]
