from typing import Literal

from spacy.util import registry
from thinc.api import Model

from ..errors import DocRelError
from ..nn.document_graph import DocumentGraph
from ..nn.rgcn import Aggregation
from .relation_model import RelationModel, relation_model

EdgeType = Literal["MM", "ME", "MS", "ES", "SS"]


@registry.architectures("spacy_docrel.DocumentGraph.v1")
def build_document_graph(
    encoder: Model,
    edge_width: int = 100,
    edge_types: list[EdgeType] = ["MM", "ME", "MS", "ES", "SS"],  # noqa: B006 (spaCy writes it out)
    complete: bool = False,
    rgcn_layers: int = 2,
    aggregation: Aggregation = "mean",
    residual: bool = True,
    walk_steps: int = 2,
    beta: float = 0.8,
    normalize: bool = True,
    learn_rate_scale: float = 1.0,
) -> RelationModel:
    if walk_steps < 1:
        raise DocRelError("`walk_steps` must be at least 1: only the walk joins two entities.")
    return relation_model(
        DocumentGraph,
        encoder,
        learn_rate_scale,
        edge_width=edge_width,
        edge_types=edge_types,
        complete=complete,
        rgcn_layers=rgcn_layers,
        aggregation=aggregation,
        residual=residual,
        walk_steps=walk_steps,
        beta=beta,
        normalize=normalize,
    )
