from collections.abc import Collection
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..layout import Layout, Scores
from ..mention_pairs import MentionPairs
from ..segments import segment_max, segment_mean
from .edges import EdgeEncoder, mention_contexts
from .rgcn import Aggregation, RGCNLayer
from .structure import Graph
from .walk import Step, Walk, plan_walk

_KIND_WIDTH = 10
# About the spread of an LSTM's states, which the first layer's nodes have.
_NODE_SCALE = 0.3


class Inference(NamedTuple):
    graph: Graph
    nodes: Tensor  # (n_nodes, node_width) after the RGCN
    pairs: Tensor  # (n_pairs, edge_width) after the walk
    last_edges: Tensor  # what the last step started from
    last_step: Step


class GraphNetwork(nn.Module):
    """A graph of entities, mentions and sentences. An RGCN updates its nodes, and a walk
    infers edges between its entities.

    Without `normalize` these are the published equations. There, what all rows have in common
    grows until the sigmoids saturate, and learning stalls.
    """

    def __init__(
        self,
        *,
        word_width: int,
        edge_width: int,
        edge_types: Collection[str],
        complete: bool,
        rgcn_layers: int,
        aggregation: Aggregation,
        residual: bool,
        walk_steps: int,
        beta: float,
        normalize: bool,
    ) -> None:
        super().__init__()
        self.node_width = node_width = word_width + _KIND_WIDTH
        self.kinds = nn.Embedding(3, _KIND_WIDTH)
        self.rgcn = nn.ModuleList(
            RGCNLayer(width=node_width, aggregation=aggregation, residual=residual)
            for _ in range(rgcn_layers)
        )
        self.edges = EdgeEncoder(node_width=node_width, word_width=word_width, width=edge_width)
        norm = nn.LayerNorm(edge_width, elementwise_affine=False) if normalize else nn.Identity()
        self.walk = Walk(width=edge_width, beta=beta, norm=norm)
        nn.init.normal_(self.kinds.weight, std=0.1)
        self.edge_types = edge_types
        self.complete = complete
        self.normalize = normalize
        self.walk_steps = walk_steps

    def update_nodes(self, words: Tensor, layout: Layout) -> tuple[Graph, Tensor, Tensor]:
        """Return the graph, its nodes after the RGCN, and their contexts."""
        graph = Graph(layout, edge_types=self.edge_types, complete=self.complete)
        if self.normalize:
            words = _centre(
                words, layout.sentence_doc.repeat_interleave(layout.sentence_lengths), layout
            )
        nodes, contexts = self._nodes(words, layout, graph)
        all_edges = graph.all_edges()
        for layer in self.rgcn:
            nodes = layer(nodes, all_edges)
            if self.normalize:
                nodes = _NODE_SCALE * functional.layer_norm(
                    _centre(nodes, graph.doc, layout), nodes.shape[1:]
                )
        return graph, nodes, contexts

    def infer(self, words: Tensor, layout: Layout) -> Inference:
        graph, nodes, contexts = self.update_nodes(words, layout)
        head, tail = layout.pairs.unbind(1)
        wanted = graph.doc[head], graph.slot[head], graph.slot[tail]
        cells, (*steps, last_step) = plan_walk(graph.adjacent, wanted, self.walk_steps)
        # A pair that is not yet an edge starts from zero.
        known = graph.adjacent[cells].nonzero()[:, 0]
        values = self.edges(nodes, contexts, graph.edges(*(part[known] for part in cells)), graph)
        edges = values.new_zeros(len(cells[0]), values.shape[1]).index_copy_(0, known, values)
        for step in steps:
            edges = self.walk(edges, step)
        pairs = self.walk.norm(self.walk(edges, last_step))
        return Inference(graph, nodes, pairs, edges, last_step)

    def _nodes(self, words: Tensor, layout: Layout, graph: Graph) -> tuple[Tensor, Tensor]:
        mentions = layout.mention_means(words)
        entities = segment_mean(mentions, layout.mention_entity, len(layout.entity_doc))
        word_sentence = torch.repeat_interleave(layout.sentence_lengths)
        sentences = segment_mean(words, word_sentence, len(layout.sentence_doc))
        nodes = torch.cat(
            [torch.cat([entities, mentions, sentences]), self.kinds(graph.kind)], dim=1
        )
        contexts = mention_contexts(words, mentions, layout)
        return nodes, functional.pad(contexts, (0, 0, len(entities), len(sentences)))


class DocumentGraph(GraphNetwork):
    """The published model: a linear layer classifies the inferred edges."""

    named_rows = {"classifier": "labels"}

    def __init__(
        self, *, n_entity_types: int, n_labels: int, edge_width: int, **settings: Any
    ) -> None:
        super().__init__(edge_width=edge_width, **settings)
        self.dropout = nn.Dropout(0.0)
        self.classifier = nn.Linear(edge_width, n_labels)
        # Start at a typical share of related pairs, so that the paths need not learn it.
        nn.init.zeros_(self.classifier.weight)
        nn.init.constant_(self.classifier.bias, -1.5)

    def forward(self, words: Tensor, layout: Layout) -> Scores:
        graph, _, pairs, edges, last_step = self.infer(words, layout)
        logits = self.classifier(self.dropout(pairs))
        if self.training:
            return Scores(logits, None)
        return Scores(logits, self._evidence(logits, edges, last_step, layout, graph))

    def _evidence(
        self, logits: Tensor, edges: Tensor, step: Step, layout: Layout, graph: Graph
    ) -> Tensor:
        """Find the mentions in the sentences whose paths add most to each pair's best label.

        The classifier is linear, so each path of the last step has an exact share of the logit.
        """
        label_weights = self.classifier.weight[logits.argmax(1)]
        if self.normalize:
            label_weights = label_weights - label_weights.mean(1, keepdim=True)
        shares = torch.linalg.vecdot(self.walk.paths(edges, step), label_weights[step.output])
        n_pairs, n_slots = len(logits), graph.nodes.shape[1]
        middle = graph.nodes[graph.doc[layout.pairs[step.output, 0]], step.middle]
        sentence_slots = graph.slot[-len(layout.sentence_doc) :]
        in_text = graph.sentence[middle] >= 0
        cells = step.output * n_slots + sentence_slots[graph.sentence[middle]]
        support = segment_max(shares[in_text], cells[in_text], n_pairs * n_slots).view(n_pairs, -1)

        pairs = MentionPairs.of(layout)
        slots = sentence_slots[layout.mention_sentence]
        weights = (
            support[pairs.candidate, slots[pairs.head]]
            + support[pairs.candidate, slots[pairs.tail]]
        )
        return pairs.best_to_read(weights, layout)


def _centre(rows: Tensor, doc: Tensor, layout: Layout) -> Tensor:
    """Subtract from each row the mean of its document."""
    return rows - segment_mean(rows, doc, layout.n_docs).index_select(0, doc)
