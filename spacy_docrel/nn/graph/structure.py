"""The structure of the document graph: which nodes there are, and which are joined."""

from collections.abc import Collection
from typing import NamedTuple

import torch
from torch import Tensor

from ..layout import Layout
from ..segments import rank_in_segment

ENTITY, MENTION, SENTENCE = range(3)
EDGE_TYPES = ("MM", "ME", "MS", "ES", "SS", "EE")
_EDGE_TYPE_BY_KINDS = ((5, 1, 3), (1, 0, 2), (3, 2, 4))


class Edges(NamedTuple):
    """Directed edges. Each undirected edge of the graph stands once in either direction."""

    source: Tensor
    target: Tensor
    type: Tensor


class Graph:
    """Nodes are the batch's entities, then its mentions, then its sentences.

    `adjacent` is `(n_docs, n_slots, n_slots)`, where a node's slot is its number within its
    document. Only these booleans are dense; everything with a width is kept per edge.
    """

    def __init__(self, layout: Layout, *, edge_types: Collection[str], complete: bool) -> None:
        docs = (layout.entity_doc, layout.mention_doc, layout.sentence_doc)
        device = layout.pairs.device
        self.doc = torch.cat(docs)
        self.kind = torch.cat([torch.full_like(doc, kind) for kind, doc in enumerate(docs)])
        order = self.doc.argsort(stable=True)
        self.slot = torch.empty_like(order).index_copy_(0, order, rank_in_segment(self.doc[order]))
        n_slots = int(self.slot.max()) + 1
        self.nodes = torch.full((layout.n_docs, n_slots), -1, device=device)
        self.nodes[self.doc, self.slot] = torch.arange(len(self.doc), device=device)

        # Entities have no place in the text, and get -1.
        nowhere = torch.full_like(layout.entity_doc, -1)
        sentences = torch.arange(len(layout.sentence_doc), device=device)
        self.sentence = torch.cat([nowhere, layout.mention_sentence, sentences])
        self.position = torch.cat([nowhere, layout.mention_words[:, 0], sentences])

        self._edge_type = torch.tensor(_EDGE_TYPE_BY_KINDS, device=device)
        kind = self.kind[self.nodes]
        type_of = self._edge_type[kind[:, :, None], kind[:, None, :]]
        wanted = [name in edge_types or (complete and name == "EE") for name in EDGE_TYPES]
        real = self.nodes >= 0
        self.adjacent = torch.tensor(wanted, device=device)[type_of]
        self.adjacent &= real[:, :, None] & real[:, None, :]
        if not complete:
            self.adjacent &= self._related(layout) | (type_of == EDGE_TYPES.index("SS"))
        self.adjacent.diagonal(dim1=1, dim2=2).fill_(False)

    def all_edges(self) -> Edges:
        """Return the edges, sorted by their source."""
        source, target_slot = self.adjacent[self.doc, self.slot].nonzero().unbind(1)
        return self.edges(self.doc[source], self.slot[source], target_slot)

    def edges(self, doc: Tensor, source_slot: Tensor, target_slot: Tensor) -> Edges:
        source, target = self.nodes[doc, source_slot], self.nodes[doc, target_slot]
        return Edges(source, target, self._edge_type[self.kind[source], self.kind[target]])

    def _related(self, layout: Layout) -> Tensor:
        """Mark what shares a sentence, and each entity with its mentions and their sentences."""
        sentence = self.sentence[self.nodes]
        related = (sentence[:, :, None] == sentence[:, None, :]) & (sentence >= 0)[:, :, None]
        entity_slot, mention_slot, sentence_slot = self.slot.split(
            [len(layout.entity_doc), len(layout.mention_doc), len(layout.sentence_doc)]
        )
        for slot in (mention_slot, sentence_slot[layout.mention_sentence]):
            related[layout.mention_doc, entity_slot[layout.mention_entity], slot] = True
        return related | related.mT
