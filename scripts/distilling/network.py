"""An encoder under the NER and the relation network of each pipeline, trained together."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from spacy_docrel.architectures.pretrained import VECTORS
from spacy_docrel.architectures.word_inputs import spelling_hashes, word_inputs
from spacy_docrel.features.batching import Batch
from spacy_docrel.nn.encoders.noise import Noise
from spacy_docrel.nn.encoders.shared_encoder import SharedEncoder
from spacy_docrel.nn.loss import decision_loss, span_targets
from spacy_docrel.nn.span_finder import SpanFinder
from spacy_docrel.vectors import load_vectors

from ..optimizers import muon_and_adam
from .lessons import Lesson

State = dict[str, Tensor]

WEIGHT_DECAY = 0.05


class Heads(nn.Module):
    """What one pipeline has above the encoder. The first `n_rivals` labels compete.

    Its NER has only the first `n_types` types. One that nothing teaches would drift, until every
    span was a candidate.
    """

    def __init__(
        self,
        relations: nn.Module,
        *,
        word_width: int,
        ner_width: int,
        n_types: int,
        n_conventions: int,
        n_rivals: int,
        is_symmetric: bool,
    ) -> None:
        super().__init__()
        self.ner = SpanFinder(word_width=word_width, n_labels=n_types, width=ner_width)
        self.relations = relations
        # Added to the words, so that corpora can disagree. The first row stays zero.
        self.conventions = nn.Embedding(1 + n_conventions, word_width, padding_idx=0)
        nn.init.normal_(self.conventions.weight[1:], std=0.2)
        self.n_types, self.n_rivals, self.is_symmetric = n_types, n_rivals, is_symmetric

    def forward(self, words: Tensor, lesson: Lesson, is_hidden: Tensor) -> Tensor:
        """Return the summed loss. A document in which a name is hidden teaches no NER."""
        layout, doc = lesson.layout, lesson.word_doc
        if lesson.conventions.any():
            words = words + self.conventions(lesson.conventions).index_select(0, doc)
        marks_type = lesson.marks_type[:, : self.n_types].index_fill(0, doc[is_hidden], False)
        loss = 0 * words.sum()
        if marks_type.any():
            spans, logits = self.ner(words, layout)
            targets = span_targets(spans, lesson.spans, len(words), self.n_types, lesson.chances)
            is_known = marks_type[torch.cat([doc, doc[spans[:, 0]]])]
            loss = loss + 0.5 * decision_loss(logits, targets.masked_fill(~is_known, torch.nan))
        if len(layout.pairs):
            logits = self.relations(words, layout).logits
            loss = loss + _relation_loss(logits, lesson.targets, lesson.is_known, self.n_rivals)
        return loss


class Model(nn.Module):
    """An encoder, and heads for some pipelines."""

    # Whether the documents of a batch are padded to one length.
    pads = False

    def __init__(self, encoder: Any, heads: dict[str, Heads]) -> None:
        super().__init__()
        self.encoder: Any = encoder
        self.heads: Any = nn.ModuleDict(heads)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def start_from(self, state: State) -> "Model":
        """Take the weights that have the same name and shape."""
        for key, own in self.state_dict().items():
            if key in state and state[key].shape == own.shape:
                own.copy_(state[key])
        return self

    def optimizers(self, learn_rate: float) -> list[torch.optim.Optimizer]:
        return muon_and_adam(self, learn_rate, WEIGHT_DECAY)

    def spell(self, batch: Batch) -> tuple[Tensor, ...]:
        return word_inputs(batch, load_vectors(VECTORS).rows, spelling_hashes)

    def embed(self, lesson: Lesson, is_kept: Tensor) -> Tensor:
        """Embed each word on its own. Those that are not kept leave only a gap."""
        features, rows = lesson.words
        table = self.encoder.lexicon(features[:, 0], features[:, 1:])
        return table.index_select(0, rows) * is_kept[:, None]

    def read(self, embedded: Tensor, lesson: Lesson) -> Tensor:
        """Read the embedded words in context: `(n_words, width)`."""
        raise NotImplementedError

    def encode(self, lesson: Lesson) -> Tensor:
        is_kept = torch.ones_like(lesson.layout.word_spelling, dtype=torch.bool)
        return self.read(self.embed(lesson, is_kept), lesson)


class Student(Model):
    """What ships. Its encoder is told nothing of the mentions, and so serves the NER too."""

    def __init__(self, pipeline: str, heads: Heads, width: int, *, learns_spellings: bool) -> None:
        encoder = with_vectors(SharedEncoder, width=width, depth=1)
        encoder.lexicon.requires_grad_(True).spellings.requires_grad_(learns_spellings)
        super().__init__(encoder, {pipeline: heads})

    def read(self, embedded: Tensor, lesson: Lesson) -> Tensor:
        return self.encoder.read(embedded, lesson.layout.sentence_lengths)

    def encode(self, lesson: Lesson) -> Tensor:
        return self.encoder(*lesson.words, 0, lesson.layout)


def with_vectors(kind: Any, **settings: Any) -> Any:
    table = load_vectors(VECTORS)
    encoder = kind(n_vectors=len(table.words), vector_width=table.width, noise=Noise(), **settings)
    encoder.lexicon.vectors[:-1] = torch.tensor(table.directions)
    return encoder


def _relation_loss(logits: Tensor, targets: Tensor, is_known: Tensor, n_rivals: int) -> Tensor:
    """As `nn.loss.relation_loss`, but for a teacher's probabilities too."""
    rivals, right = (own[:, :n_rivals] for own in (is_known, targets * is_known))
    choices = logits[:, :n_rivals].masked_fill(~rivals, -1e4)
    shares = right / right.sum(1, keepdim=True).clamp(min=1)
    choice_loss = functional.cross_entropy(choices, shares, reduction="sum")
    return decision_loss(logits, targets.masked_fill(~is_known, torch.nan)) + choice_loss
