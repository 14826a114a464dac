"""The architectures that score pairs of mentions."""

from spacy.util import registry
from thinc.api import Model

from ..errors import DocRelError
from ..nn.pairs.context_aware import ContextAware
from ..nn.pairs.fast_context_aware import FastContextAware
from ..nn.pairs.gp_gnn import GPGNN
from ..nn.pairs.pair_context import N_HEADS
from .relation_model import RelationModel, relation_model


@registry.architectures("spacy_docrel.FastContextAware.v1")
def build_fast_context_aware(
    encoder: Model,
    width: int = 96,
    mention_width: int = 128,
    depth: int = 3,
    learn_rate_scale: float = 1.0,
) -> RelationModel:
    if width % N_HEADS or mention_width % 2:
        raise DocRelError(
            f"`width` must be a multiple of {N_HEADS}, and `mention_width` must be even."
        )
    return relation_model(
        FastContextAware,
        encoder,
        learn_rate_scale,
        width=width,
        mention_width=mention_width,
        depth=depth,
    )


@registry.architectures("spacy_docrel.ContextAware.v1")
def build_context_aware(
    encoder: Model, width: int = 128, learn_rate_scale: float = 1.0
) -> RelationModel:
    return relation_model(ContextAware, encoder, learn_rate_scale, width=width)


@registry.architectures("spacy_docrel.GPGNN.v1")
def build_gp_gnn(
    encoder: Model, width: int = 128, node_width: int = 12, learn_rate_scale: float = 1.0
) -> RelationModel:
    return relation_model(GPGNN, encoder, learn_rate_scale, width=width, node_width=node_width)
