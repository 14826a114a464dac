from torch import Tensor, nn

from ..distance import DistanceEmbedding
from ..layout import Layout
from ..segments import segment_softmax, weighted_sum
from .structure import EDGE_TYPES, Edges, Graph

_DISTANCE_WIDTH = 10


class EdgeEncoder(nn.Module):
    """Projects an edge's two nodes, its length and its context, with one matrix per type.

    The matrix is applied in parts, so that each node is projected once and not once per edge.
    """

    def __init__(self, *, node_width: int, word_width: int, width: int) -> None:
        super().__init__()
        self.source = nn.Linear(node_width, len(EDGE_TYPES) * width, bias=False)
        self.target = nn.Linear(node_width, len(EDGE_TYPES) * width, bias=False)
        self.context = nn.Linear(word_width, width, bias=False)
        self.distances = nn.ModuleDict(
            {
                name: nn.Sequential(
                    DistanceEmbedding(width=_DISTANCE_WIDTH),
                    nn.Linear(_DISTANCE_WIDTH, width, bias=False),
                )
                for name in ("MM", "SS")
            }
        )
        self.width = width

    def forward(self, nodes: Tensor, contexts: Tensor, edges: Edges, graph: Graph) -> Tensor:
        """Nodes and their contexts (zero but for mentions) to `(n_edges, width)`."""
        values = self._part(self.source, nodes, edges.source, edges.type)
        values += self._part(self.target, nodes, edges.target, edges.type)
        contexts = self.context(contexts) / 2
        for name, embed in self.distances.items():
            rows = (edges.type == EDGE_TYPES.index(name)).nonzero()[:, 0]
            source, target = edges.source[rows], edges.target[rows]
            extra = embed((graph.position[target] - graph.position[source]).abs())
            if name == "MM":
                extra = extra + contexts.index_select(0, source) + contexts.index_select(0, target)
            values.index_add_(0, rows, extra)
        return values

    def _part(self, project: nn.Linear, nodes: Tensor, node: Tensor, edge_type: Tensor) -> Tensor:
        return (
            project(nodes).view(-1, self.width).index_select(0, node * len(EDGE_TYPES) + edge_type)
        )


def mention_contexts(words: Tensor, mentions: Tensor, layout: Layout) -> Tensor:
    """Let each mention attend over the other words of its sentence: `(n_mentions, width)`."""
    mention, word = layout.words_of_sentences(layout.mention_sentence)
    outside = ~layout.is_inside(word, mention)
    mention, word = mention[outside], word[outside]
    affinity = mentions.index_select(0, mention).mul_(words.index_select(0, word)).sum(1)
    weights = segment_softmax(affinity, mention, len(mentions))
    return weighted_sum(words, word, weights, mention, len(mentions))
