"""The registered architectures: thinc models around the networks of `nn`."""

from .bilstm import build_bilstm
from .document_graph import build_document_graph, build_salient_graph
from .entailment import build_entailment
from .marked_transformer import build_marked_transformer
from .mention_models import build_context_aware, build_fast_context_aware, build_gp_gnn
from .pretrained_bilstm import build_pretrained_bilstm
from .shared_bilstm import build_shared_bilstm
from .span_finder import build_span_finder
from .token_vectors import build_tok2vec
from .transformer import build_transformer, build_transformer_v1

__all__ = [
    "build_bilstm",
    "build_context_aware",
    "build_document_graph",
    "build_entailment",
    "build_fast_context_aware",
    "build_gp_gnn",
    "build_marked_transformer",
    "build_pretrained_bilstm",
    "build_salient_graph",
    "build_shared_bilstm",
    "build_span_finder",
    "build_tok2vec",
    "build_transformer",
    "build_transformer_v1",
]
