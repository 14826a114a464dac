"""The registered architectures: thinc models around the networks of `nn`."""

from .bilstm import build_bilstm
from .document_graph import build_document_graph
from .mention_models import build_context_aware, build_fast_context_aware, build_gp_gnn

__all__ = [
    "build_bilstm",
    "build_context_aware",
    "build_document_graph",
    "build_fast_context_aware",
    "build_gp_gnn",
]
