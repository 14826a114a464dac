from typing import Literal

from spacy.util import registry
from thinc.api import Model

from ..errors import DocRelError
from ..features.passages import DEFAULT_MAX_SENTENCES, MAX_NODES
from ..nn.graph.document_graph import DocumentGraph
from ..nn.graph.rgcn import Aggregation
from ..nn.graph.salient_graph import SalientGraph
from ..nn.pairs.pair_context import N_HEADS
from .relation_model import RelationModel, relation_model

EdgeType = Literal["MM", "ME", "MS", "ES", "SS"]


@registry.architectures("spacy_docrel.DocumentGraph.v1")
def build_document_graph(
    encoder: Model,
    edge_width: int = 100,
    edge_types: list[EdgeType] = ["MM", "ME", "MS", "ES", "SS"],  # noqa: B006 (spaCy writes it out)
    complete: bool = False,
    rgcn_layers: int = 2,
    aggregation: Aggregation | None = "mean",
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
        max_sentences=MAX_NODES,
        edge_width=edge_width,
        edge_types=edge_types,
        complete=complete,
        rgcn_layers=rgcn_layers,
        # The paper sums. Over all the nodes of a complete graph, that saturates each of them.
        aggregation=aggregation or ("mean" if complete else "sum"),
        residual=residual,
        walk_steps=walk_steps,
        beta=beta,
        normalize=normalize,
    )


@registry.architectures("spacy_docrel.SalientGraph.v1")
def build_salient_graph(
    encoder: Model,
    width: int = 128,
    node_width: int = 64,
    edge_width: int = 32,
    rgcn_layers: int = 1,
    walk_steps: int = 2,
    statements: bool = True,
    salience: bool = True,
    rival_layers: int = 1,
    reader_width: int = 0,
    max_sentences: int = DEFAULT_MAX_SENTENCES,
    learn_rate_scale: float = 1.0,
    head_reader_width: int = 0,
) -> RelationModel:
    if walk_steps < 0 or not (walk_steps or statements):
        raise DocRelError("`walk_steps` must be at least 1, or 0 where `statements` is true.")
    if width % N_HEADS or max_sentences < 1:
        raise DocRelError(f"`width` must be a multiple of {N_HEADS}, and `max_sentences` above 0.")
    if any(own % 2 or own < 0 for own in (reader_width, head_reader_width)):
        raise DocRelError("`reader_width` and `head_reader_width` must be even, or 0 for none.")
    return relation_model(
        SalientGraph,
        encoder,
        learn_rate_scale,
        max_sentences=max_sentences,
        reads_all_words=walk_steps > 0,
        width=width,
        node_width=node_width,
        edge_width=edge_width,
        rgcn_layers=rgcn_layers,
        walk_steps=walk_steps,
        statements=statements,
        salience=salience,
        rival_layers=rival_layers,
        reader_width=reader_width,
        head_reader_width=head_reader_width,
    )
