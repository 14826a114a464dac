"""The baseline: the document graph with its walk over all triples of nodes, as published."""

import torch
from torch import Tensor

from spacy_docrel.nn.graph.document_graph import DocumentGraph
from spacy_docrel.nn.layout import Layout, Scores


def dense_walk(net: DocumentGraph, edges: Tensor, exists: Tensor) -> Tensor:
    """`(n_nodes, n_nodes, width)` to the same. `exists` says which of them are edges."""
    walk, is_loop = net.walk, torch.eye(len(edges), dtype=torch.bool, device=edges.device)
    for _ in range(net.walk_steps):
        # Indexed by source, middle node and target.
        paths = (walk.norm(edges)[:, :, None] * walk.bilinear(walk.norm(edges))[None]).sigmoid()
        valid = exists[:, :, None] & exists[None] & ~is_loop[:, None]
        merged = walk.beta * edges + (1 - walk.beta) * (paths * valid[..., None]).sum(1)
        edges = torch.where(valid.any(1)[..., None], merged, edges)
        exists = exists | valid.any(1)
    return edges


def dense_forward(net: DocumentGraph, words: Tensor, layout: Layout) -> Scores:
    """Stands in for `net.forward`, without its evidence. Documents are not padded."""
    graph, nodes, contexts = net.update_nodes(words, layout)
    known = graph.all_edges()
    values = net.edges(nodes, contexts, known, graph)
    pairs = []
    for doc, size in enumerate(torch.bincount(graph.doc).tolist()):
        exists = graph.adjacent[doc, :size, :size]
        own = graph.doc[known.source] == doc
        edges = words.new_zeros(size, size, net.edges.width)
        edges[graph.slot[known.source[own]], graph.slot[known.target[own]]] = values[own]
        head, tail = graph.slot[layout.pairs[graph.doc[layout.pairs[:, 0]] == doc]].unbind(1)
        pairs.append(dense_walk(net, edges, exists)[head, tail])
    logits = net.classifier(net.walk.norm(torch.cat(pairs)))
    return Scores(logits, torch.zeros_like(layout.pairs))
