import math

from torch import Tensor, nn

from ..layout import Layout, Scores
from ..mention_pairs import MentionPairs
from ..products import Linear
from ..segments import segment_logsumexp
from .document_graph import GraphNetwork
from .mention_reader import MentionReader
from .rivals import RivalLayer
from .salience import PairSalience
from .statements import StatementEncoder
from .structure import EDGE_TYPES


class SalientGraph(nn.Module):
    """The document graph, joined by what each two mentions say and by how prominent the entities
    are. The pairs of a document are then weighed against each other. With no `walk_steps`, there
    is no graph."""

    named_rows = {"classifier.3": "labels", "direct": "labels"}
    # What a model may have or lack, whatever the one that it starts from does.
    optional_parts = ("graph", "narrow", "from_edges", "from_nodes", "statements.head_reader")

    def __init__(
        self,
        *,
        word_width: int,
        n_entity_types: int,
        n_labels: int,
        width: int,
        node_width: int,
        edge_width: int,
        rgcn_layers: int,
        walk_steps: int,
        statements: bool,
        salience: bool,
        rival_layers: int,
        reader_width: int,
        head_reader_width: int = 0,
    ) -> None:
        super().__init__()
        self.reader = None
        if reader_width:
            self.reader = MentionReader(
                word_width=word_width, n_entity_types=n_entity_types, width=reader_width
            )
            word_width = reader_width
        self.graph = None
        if walk_steps:
            self.narrow = Linear(word_width, node_width)
            self.graph = GraphNetwork(
                word_width=node_width,
                edge_width=edge_width,
                edge_types=EDGE_TYPES[:-1],
                complete=False,
                rgcn_layers=rgcn_layers,
                aggregation="mean",
                residual=True,
                walk_steps=walk_steps,
                beta=0.8,
                normalize=True,
            )
            self.from_edges = Linear(edge_width, width)
            self.from_nodes = Linear(self.graph.node_width, 2 * width)
        self.statements = None
        if statements:
            self.statements = StatementEncoder(
                word_width=word_width, width=width, head_reader_width=head_reader_width
            )
        self.direct = Linear(width, n_labels)
        self.salience = PairSalience(width=width) if salience else None
        self.rivals = nn.ModuleList(RivalLayer(width=width) for _ in range(rival_layers))
        self.dropout = nn.Dropout(0.0)
        output = Linear(width, n_labels)
        # Most pairs are unrelated, the more so for one of many labels.
        nn.init.constant_(output.bias, -2.0 - math.log(n_labels))
        self.classifier = nn.Sequential(nn.LayerNorm(width), nn.GELU(), nn.Dropout(0.0), output)

    def forward(self, words: Tensor, layout: Layout) -> Scores:
        if self.reader is not None:
            words = self.reader(words, layout)
        words, mentions, n_pairs = self.dropout(words), MentionPairs.of(layout), len(layout.pairs)
        values = words.new_zeros(n_pairs, self.direct.in_features)
        if self.graph is not None:
            values = self._from_graph(self.graph, words, layout)
        # What each two mentions say is also scored on its own, and the best is the evidence.
        stated = words.new_zeros(len(mentions.head), self.direct.out_features)
        if self.statements is not None:
            statements = self.statements(words, mentions, layout)
            values = values + segment_logsumexp(statements, mentions.candidate, n_pairs)
            stated = self.direct(statements)
        if self.salience is not None:
            values = values + self.salience(mentions, layout)
        for layer in self.rivals:
            values = layer(values, layout)
        logits = (
            self.classifier(values) + segment_logsumexp(stated, mentions.candidate, n_pairs) - 1
        )
        if self.training:
            return Scores(logits, None)
        weights = stated.gather(1, logits.argmax(1)[mentions.candidate, None])[:, 0]
        return Scores(logits, mentions.best_to_read(weights, layout))

    def _from_graph(self, graph: GraphNetwork, words: Tensor, layout: Layout) -> Tensor:
        """Join each pair's inferred edge with the nodes of its two entities."""
        # The graph expects about the spread of an LSTM's states.
        inferred = graph.infer(self.narrow(words) / 2, layout)
        as_head, as_tail = self.from_nodes(inferred.nodes[: len(layout.entity_doc)]).chunk(2, dim=1)
        head, tail = layout.pairs.unbind(1)
        ends = as_head.index_select(0, head) + as_tail.index_select(0, tail)
        return self.from_edges(inferred.pairs) + ends
