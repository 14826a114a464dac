import torch
from torch import Tensor, nn
from torch.nn import functional

from ..layout import Layout, Scores
from ..mention_pairs import MentionPairs
from ..segments import expand_ranges, segment_sum, starts_of
from .marked_lstm import MarkedLSTM


class GPGNN(nn.Module):
    """A two-layer graph network on a sentence's mentions, whose transition matrices are
    generated from the text of each pair."""

    named_rows = {"classifier.2": "labels"}

    def __init__(
        self, *, word_width: int, n_entity_types: int, n_labels: int, width: int, node_width: int
    ) -> None:
        super().__init__()
        self.encoder = MarkedLSTM(word_width=word_width, width=width)
        self.dropout = nn.Dropout(0.0)
        self.transitions = nn.Linear(width, 2 * node_width**2)
        hidden, output = nn.Linear(2 * node_width, width), nn.Linear(width, n_labels)
        nn.init.constant_(output.bias, -4.0)
        self.classifier = nn.Sequential(hidden, nn.ReLU(), output)
        # A product of two ReLUs passes no gradient once either is zero, so start both above it.
        first_bias, second_bias = self.transitions.bias.data.chunk(2)
        first_bias.fill_(2 / node_width)
        second_bias.fill_(0.1 / node_width)
        self.transitions.weight.data[node_width**2 :] *= 0.1
        self.node_width = node_width
        self.n_labels = n_labels

    def forward(self, words: Tensor, layout: Layout) -> Scores:
        pairs = MentionPairs.within_sentences(layout)
        if not len(pairs.head):
            return pairs.pool(
                words.new_zeros(0, self.n_labels), layout, find_evidence=not self.training
            )
        graph = _Cliques(layout)
        encoded = self.dropout(self.encoder(words, graph.receiver, graph.sender, layout))
        transitions = self.transitions(encoded).unflatten(1, (2, self.node_width, self.node_width))
        features = propagate(transitions, pairs.head, pairs.tail, graph)
        # The second layer's sums grow with the mentions of a sentence.
        features = functional.layer_norm(features.unflatten(1, (2, -1)), [self.node_width])
        logits = self.classifier(features.flatten(1))
        return pairs.pool(logits, layout, find_evidence=not self.training)


class _Cliques:
    """An edge from each mention to each other mention of its sentence."""

    def __init__(self, layout: Layout) -> None:
        sizes = torch.bincount(layout.mention_sentence)
        self.size = sizes[layout.mention_sentence]
        self.first = starts_of(sizes)[layout.mention_sentence]
        receiver, sender = expand_ranges(self.first, self.size)
        self.receiver, self.sender = receiver[receiver != sender], sender[receiver != sender]
        self._first_edge = starts_of(self.size - 1)

    def along(self, values: Tensor, receiver: Tensor, sender: Tensor) -> Tensor:
        """Pick these edges' values, with zeros from a mention to itself."""
        edge = (
            self._first_edge[receiver] + sender - self.first[receiver] - (sender > receiver).long()
        )
        is_edge = receiver != sender
        return values.index_select(0, edge * is_edge) * is_edge.view(-1, *[1] * (values.dim() - 1))


def propagate(transitions: Tensor, head: Tensor, tail: Tensor, graph: _Cliques) -> Tensor:
    """Return each target pair's product of head and tail states, after either layer.

    Only the head and tail start from non-zero states, and only theirs are read at the end.
    So a pair costs one message for each mention of its sentence, not one for each edge.
    """
    pair, node = expand_ranges(graph.first[head], graph.size[head])
    ends = head[pair], tail[pair]
    # The head starts with ones in the first half of its state, and the tail in the second.
    sent = [half.sum(2).relu() for half in transitions[:, 0].chunk(2, dim=2)]
    states = graph.along(sent[0], node, ends[0]) + graph.along(sent[1], node, ends[1])
    first = [states[node == end] for end in ends]
    messages = [
        (graph.along(transitions[:, 1], end, node) * states[:, None]).sum(2).relu() for end in ends
    ]
    second = [segment_sum(message, pair, len(head)) for message in messages]
    return torch.cat([first[0] * first[1], second[0] * second[1]], dim=1)
