"""One encoder under the NER and the relation network of each pipeline, trained together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from spacy_docrel.architectures.pretrained import VECTORS
from spacy_docrel.architectures.word_inputs import spelling_hashes, word_inputs
from spacy_docrel.features.batching import Batch
from spacy_docrel.nn.encoders.shared_encoder import SharedEncoder
from spacy_docrel.nn.graph.salient_graph import SalientGraph
from spacy_docrel.nn.layout import Layout
from spacy_docrel.nn.loss import span_targets
from spacy_docrel.nn.span_finder import SpanFinder
from spacy_docrel.vectors import load_vectors

from .corpora import CORPORA
from .examples import Example
from .labels import BIORED_LABELS, LABELS, SCHEMA, TYPES

NER_WIDTH = 128
GRAPH = {
    "width": 192,
    "node_width": 64,
    "edge_width": 32,
    "rgcn_layers": 1,
    "walk_steps": 2,
    "statements": True,
    "salience": True,
    "rival_layers": 2,
    "types": True,
}


class Lesson(NamedTuple):
    """A batch of examples. `conventions` says by whose rules each was annotated: 0 for those that
    the pipeline is to follow, and otherwise the number of its corpus."""

    examples: Sequence[Example]
    conventions: Sequence[int]

    @property
    def batch(self) -> Batch:
        return Batch.of([example.instance for example in self.examples], SCHEMA)

    def joined(self, field: str) -> Tensor:
        return torch.as_tensor(np.concatenate([getattr(own, field) for own in self.examples]))


class Heads(nn.Module):
    """What one pipeline has above the encoder."""

    def __init__(self, *, word_width: int) -> None:
        super().__init__()
        sizes = {"word_width": word_width, "n_entity_types": len(TYPES), "n_labels": len(LABELS)}
        self.ner = SpanFinder(word_width=word_width, n_labels=len(TYPES), width=NER_WIDTH)
        self.relations = SalientGraph(**sizes, **GRAPH)  # type: ignore[arg-type]
        # Added to the words, so that corpora can disagree. The first row stays zero.
        self.conventions = nn.Embedding(1 + len(CORPORA), word_width, padding_idx=0)
        nn.init.normal_(self.conventions.weight[1:], std=0.2)

    def forward(self, words: Tensor, layout: Layout, lesson: Lesson, is_hidden: Tensor) -> Tensor:
        """Return the summed loss. A document in which a name is hidden teaches no NER."""
        doc = layout.sentence_doc.repeat_interleave(layout.sentence_lengths)
        words = words + self.conventions(torch.tensor(lesson.conventions)).index_select(0, doc)
        marks_type = torch.as_tensor(np.stack([own.marks_type for own in lesson.examples]))
        marks_type[doc[is_hidden]] = False
        loss = words.new_zeros(())
        if marks_type.any():
            spans, logits = self.ner(words, layout)
            gold = torch.cat([layout.mention_words, layout.mention_type[:, None]], dim=1)
            targets = span_targets(spans, gold, len(words), len(TYPES))
            loss = 0.5 * _known_loss(
                logits, targets, marks_type[torch.cat([doc, doc[spans[:, 0]]])]
            )
        if len(layout.pairs):
            logits = self.relations(words, layout).logits
            loss = loss + _relation_loss(
                logits, lesson.joined("targets"), lesson.joined("is_known")
            )
        return loss


class JointModel(nn.Module):
    def __init__(self, encoder: dict[str, Tensor], pipelines: Sequence[str]) -> None:
        super().__init__()
        table, width = load_vectors(VECTORS), len(encoder["lexicon.output.bias"])
        self.encoder = SharedEncoder(
            n_vectors=len(table.words), vector_width=table.width, width=width
        )
        self.encoder.load_state_dict(self.encoder.state_dict() | encoder)
        self.encoder.lexicon.vectors[:-1] = torch.tensor(table.directions)
        self.heads = nn.ModuleDict({name: Heads(word_width=width) for name in pipelines})

    @classmethod
    def of(cls, state: dict[str, Tensor], pipelines: Sequence[str]) -> "JointModel":
        """Start from a stored model, or a pretrained encoder. A new pipeline copies the first."""
        if "lexicon.mean" in state:
            return cls(state, pipelines)
        model = cls(_part(state, "encoder."), pipelines)
        for name, heads in model.heads.items():
            heads.load_state_dict(
                _part(state, f"heads.{name}.") or _part(state, f"heads.{pipelines[0]}.")
            )
        return model

    def embed(self, batch: Batch) -> Tensor:
        features, rows = word_inputs(batch, load_vectors(VECTORS).rows, spelling_hashes)
        return self.encoder.lexicon(features[:, 0], features[:, 1:]).index_select(0, rows)


def _known_loss(logits: Tensor, targets: Tensor, is_known: Tensor) -> Tensor:
    weights = is_known.float()
    return functional.binary_cross_entropy_with_logits(logits, targets, weights, reduction="sum")


def _relation_loss(logits: Tensor, targets: Tensor, is_known: Tensor) -> Tensor:
    """As `nn.loss.relation_loss`, but only BioRED's labels compete, and only the known ones."""
    rivals, right = (own[:, : len(BIORED_LABELS)] for own in (is_known, targets * is_known))
    related = (right > 0.5).any(1)
    choices = logits[:, : len(BIORED_LABELS)].masked_fill(~rivals, -1e4)[related]
    shares = functional.normalize(right[related], p=1)
    choice_loss = functional.cross_entropy(choices, shares, reduction="sum")
    return _known_loss(logits, targets, is_known) + choice_loss


def _part(state: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
    return {key.removeprefix(prefix): own for key, own in state.items() if key.startswith(prefix)}
