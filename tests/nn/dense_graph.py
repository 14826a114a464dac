"""The document graph as its equations read, for one document, with loops and dense tensors."""

import torch
from torch.nn import functional

from benchmarks.dense import dense_walk
from spacy_docrel.nn.graph.structure import EDGE_TYPES

KINDS = "EMS"


def dense_logits(net, words, instance):
    return net.classifier(dense_inference(net, words, instance)[1])


def dense_inference(net, words, instance):
    """Return the nodes after the RGCN, and the edges of the candidate pairs after the walk."""

    def centre(rows):
        return rows - rows.mean(0) if net.normalize else rows

    def norm(rows, scale=1):
        return scale * functional.layer_norm(rows, rows.shape[-1:]) if net.normalize else rows

    words = centre(words)
    sentences = torch.arange(len(words)).split(instance.sentence_lengths.tolist())
    spans = [range(*bounds) for bounds in instance.mention_words.tolist()]
    owner, home = instance.mention_entity, instance.mention_sentence
    mentions = torch.stack([words[list(span)].mean(0) for span in spans])
    states = {("E", e): mentions[owner == e].mean(0) for e in range(len(instance.entities))}
    states |= {("M", m): mention for m, mention in enumerate(mentions)}
    states |= {("S", s): words[sentence].mean(0) for s, sentence in enumerate(sentences)}
    names = list(states)
    nodes = torch.stack(
        [torch.cat([states[n], net.kinds.weight[KINDS.index(n[0])]]) for n in names]
    )

    def edge_type(a, b):
        (kind_a, i), (kind_b, j) = sorted((a, b), key=lambda name: "MES".index(name[0]))
        name = kind_a + kind_b
        joined = {
            "MM": lambda: home[i] == home[j],
            "ME": lambda: owner[i] == j,
            "MS": lambda: home[i] == j,
            "ES": lambda: ((owner == i) & (home == j)).any(),
            "SS": lambda: True,
            "EE": lambda: False,
        }
        is_wanted = name in net.edge_types or name == "EE"
        return name if a != b and is_wanted and (net.complete or joined[name]()) else None

    types = [[edge_type(a, b) for b in names] for a in names]

    def matrix(linear, name):
        return linear.weight.chunk(len(EDGE_TYPES))[EDGE_TYPES.index(name)]

    for layer in net.rgcn:
        totals = []
        for node, row in zip(nodes, types, strict=True):
            total = layer.itself(node)
            for neighbour, name in zip(nodes, row, strict=True):
                if name:
                    share = row.count(name) if layer.aggregation == "mean" else 1
                    total = total + matrix(layer.neighbours, name) @ neighbour / share
            totals.append(node + total.tanh() if layer.residual else total.sigmoid())
        nodes = norm(centre(torch.stack(totals)), scale=0.3)

    def context(m):
        others = words[[word for word in sentences[home[m]].tolist() if word not in spans[m]]]
        return (others @ mentions[m]).softmax(0) @ others

    edges = words.new_zeros(len(names), len(names), net.edges.width)
    for i, row in enumerate(types):
        for j, name in filter(lambda cell: cell[1], enumerate(row)):
            a, b = names[i][1], names[j][1]
            parts = [
                (matrix(net.edges.source, name), nodes[i]),
                (matrix(net.edges.target, name), nodes[j]),
            ]
            if name in ("MM", "SS"):
                embed, project = net.edges.distances[name]
                distance = spans[a].start - spans[b].start if name == "MM" else a - b
                parts.append((project.weight, embed(torch.tensor(abs(distance)))))
            if name == "MM":
                parts.append((net.edges.context.weight, (context(a) + context(b)) / 2))
            weights, inputs = zip(*parts, strict=True)
            edges[i, j] = torch.cat(weights, dim=1) @ torch.cat(inputs)

    exists = torch.tensor([[bool(name) for name in row] for row in types])
    edges = dense_walk(net, edges, exists)
    return nodes, norm(edges[instance.pairs[:, 0], instance.pairs[:, 1]])
