"""One encoder under the NER and the relation network of each pipeline, trained together."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from spacy_docrel.architectures.pretrained import VECTORS
from spacy_docrel.architectures.word_inputs import spelling_hashes, word_inputs
from spacy_docrel.features.batching import Batch
from spacy_docrel.nn.encoders.context_encoder import ContextEncoder
from spacy_docrel.nn.encoders.shared_encoder import SharedEncoder, depth_of
from spacy_docrel.nn.graph.salient_graph import SalientGraph
from spacy_docrel.nn.layout import Layout
from spacy_docrel.nn.loss import decision_loss, span_targets
from spacy_docrel.nn.span_finder import SpanFinder
from spacy_docrel.vectors import load_vectors

from .corpora import CORPORA
from .examples import Example
from .labels import BIORED_LABELS, LABELS, SCHEMA, TYPES

State = dict[str, Tensor]

NER_WIDTH = 128
_GRAPH = {
    "node_width": 64,
    "edge_width": 32,
    "rgcn_layers": 1,
    "walk_steps": 2,
    "statements": True,
    "salience": True,
    "rival_layers": 2,
}
# `cdr` has one label to find, and so can be narrower and quicker.
GRAPHS: dict[str, dict[str, Any]] = {
    "biomed": _GRAPH | {"width": 192, "reader_width": 192},
    "cdr": _GRAPH | {"width": 128, "reader_width": 128},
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

    def __init__(self, *, word_width: int, **graph: Any) -> None:
        super().__init__()
        sizes: dict[str, Any] = {
            "word_width": word_width,
            "n_entity_types": len(TYPES),
            "n_labels": len(LABELS),
        }
        self.ner = SpanFinder(word_width=word_width, n_labels=len(TYPES), width=NER_WIDTH)
        self.relations = SalientGraph(**sizes, **graph)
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
            is_known = marks_type[torch.cat([doc, doc[spans[:, 0]]])]
            loss = 0.5 * decision_loss(logits, targets.masked_fill(~is_known, torch.nan))
        if len(layout.pairs):
            logits = self.relations(words, layout).logits
            loss = loss + _relation_loss(
                logits, lesson.joined("targets"), lesson.joined("is_known")
            )
        return loss


class Model(nn.Module):
    """An encoder with a lexicon, and heads for some pipelines."""

    def __init__(self, encoder: Any, state: State, heads: dict[str, Heads]) -> None:
        """`state` has the encoder's weights, and may lack the word vectors."""
        super().__init__()
        self.encoder, self.heads = encoder, nn.ModuleDict(heads)
        encoder.load_state_dict(encoder.state_dict() | state)
        encoder.lexicon.vectors[:-1] = torch.tensor(load_vectors(VECTORS).directions)

    def load_heads(self, state: State) -> None:
        """A pipeline that the stored model lacks starts from the heads of `biomed`."""
        for name, heads in self.heads.items():
            heads.load_state_dict(part(state, f"heads.{name}.") or part(state, "heads.biomed."))

    def embed(self, batch: Batch) -> Tensor:
        features, rows = word_inputs(batch, load_vectors(VECTORS).rows, spelling_hashes)
        return self.encoder.lexicon(features[:, 0], features[:, 1:]).index_select(0, rows)

    def read(self, words: Tensor, layout: Layout) -> Tensor:
        """Read the embedded words in context."""
        raise NotImplementedError


class JointModel(Model):
    """Its encoder is told nothing of the mentions, and so serves the NER too."""

    def __init__(self, encoder: State, graphs: Mapping[str, Mapping[str, Any]]) -> None:
        sizes = _sizes(encoder)
        heads = {name: Heads(word_width=sizes["width"], **own) for name, own in graphs.items()}
        super().__init__(SharedEncoder(**sizes, depth=depth_of(encoder)), encoder, heads)
        self.graphs = graphs

    def read(self, words: Tensor, layout: Layout) -> Tensor:
        return self.encoder.read(words, layout.sentence_lengths)


class MarkedModel(Model):
    """Its encoder is the one that users' models start from, which sees where the mentions are."""

    def __init__(self, encoder: State, pipeline: str) -> None:
        sizes = _sizes(encoder)
        noise: Any = dict.fromkeys(["embedding_dropout", "word_dropout", "mention_dropout"], 0.0)
        heads = Heads(word_width=sizes["width"], **GRAPHS["biomed"] | {"reader_width": 0})
        context = ContextEncoder(**sizes, n_entity_types=len(TYPES), **noise)
        super().__init__(context, encoder, {pipeline: heads})

    def read(self, words: Tensor, layout: Layout) -> Tensor:
        return self.encoder.read(words, torch.arange(len(words)), layout)


def part(state: State, prefix: str) -> State:
    return {key.removeprefix(prefix): own for key, own in state.items() if key.startswith(prefix)}


def _sizes(encoder: State) -> dict[str, int]:
    table, width = load_vectors(VECTORS), len(encoder["lexicon.output.bias"])
    return {"n_vectors": len(table.words), "vector_width": table.width, "width": width}


def _relation_loss(logits: Tensor, targets: Tensor, is_known: Tensor) -> Tensor:
    """As `nn.loss.relation_loss`, but only BioRED's labels compete, and only the known ones."""
    rivals, right = (own[:, : len(BIORED_LABELS)] for own in (is_known, targets * is_known))
    choices = logits[:, : len(BIORED_LABELS)].masked_fill(~rivals, -1e4)
    shares = right / right.sum(1, keepdim=True).clamp(min=1)
    choice_loss = functional.cross_entropy(choices, shares, reduction="sum")
    return decision_loss(logits, targets.masked_fill(~is_known, torch.nan)) + choice_loss
