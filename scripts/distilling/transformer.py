"""A transformer that reads whole documents, for mentions or relations."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from spacy_docrel.features.batching import Batch
from spacy_docrel.features.instances import Instance
from spacy_docrel.nn.encoders.deberta import run_layers
from spacy_docrel.nn.precision import mixed_precision
from spacy_docrel.nn.segments import segment_sum

from ..optimizers import muon_and_adam
from .lessons import Lesson
from .network import WEIGHT_DECAY, Heads, Model

WIDTH = 384
# Pretrained weights bear only this share of the rate at which the others learn.
_LEARN_RATE_SCALE = 0.06
# A GPU's products are quickest at multiples of this.
_ALIGNMENT = 16


class TransformerTeacher(Model):
    """The mentions of a document are marked in its input, unless it is to find them."""

    pads = True

    def __init__(
        self,
        name: str,
        heads: dict[str, Heads],
        *,
        sees_spaces: bool = True,
        sees_mentions: bool = True,
        learn_rate_scale: float = _LEARN_RATE_SCALE,
    ) -> None:
        encoder = AutoModel.from_pretrained(name).float()
        encoder.get_input_embeddings().requires_grad_(False)
        super().__init__(encoder, heads)
        self.tokenizer: Any = AutoTokenizer.from_pretrained(name)
        self.sees_spaces, self.sees_mentions = sees_spaces, sees_mentions
        self.learn_rate_scale = learn_rate_scale
        width = encoder.config.hidden_size
        # Two rows for each type, the second for a mention's first word.
        self.marks = nn.Embedding(2 * max(own.n_types for own in heads.values()), width)
        nn.init.normal_(self.marks.weight, std=0.2)
        self.narrow = nn.Sequential(nn.Linear(2 * width, WIDTH), nn.LayerNorm(WIDTH))

    def optimizers(self, learn_rate: float) -> list[torch.optim.Optimizer]:
        new = nn.ModuleList([self.heads, self.marks, self.narrow])
        pretrained = torch.optim.AdamW(
            self.encoder.parameters(),
            self.learn_rate_scale * learn_rate,
            (0.9, 0.98),
            1e-6,
            fused=True,
        )
        return [*muon_and_adam(new, learn_rate, WEIGHT_DECAY), pretrained]

    def spell(self, batch: Batch) -> tuple[Tensor, ...]:
        """Return the padded pieces, the word of each piece or -1, and the places of each word's
        first and last piece among all."""
        texts, starts, ends = zip(*map(self._text_of, batch.instances), strict=True)
        encodings = self.tokenizer.backend_tokenizer.encode_batch(list(texts))
        length = -(-max(map(len, encodings)) // _ALIGNMENT) * _ALIGNMENT
        pieces = np.full((len(texts), length), self.tokenizer.pad_token_id)
        piece_word, word_pieces, n_words = np.full(pieces.shape, -1), [], 0
        for row, encoding in enumerate(encodings):
            pieces[row, : len(encoding)] = encoding.ids
            piece_ends = np.array([end for _, end in encoding.offsets[1:-1]], dtype=np.int64)
            words = (starts[row].searchsorted(piece_ends) - 1).clip(min=0)
            piece_word[row, 1 : len(encoding) - 1] = n_words + words
            own = piece_ends.searchsorted([starts[row] + 1, ends[row]])
            word_pieces.append(row * length + 1 + own.T)
            n_words += len(starts[row])
        return tuple(map(torch.as_tensor, (pieces, piece_word, np.concatenate(word_pieces))))

    def embed(self, lesson: Lesson, is_kept: Tensor) -> Tensor:
        (pieces, piece_word, _), layout = lesson.words, lesson.layout
        is_word = piece_word >= 0
        pieces = pieces.masked_fill(is_word & ~is_kept[piece_word], self.tokenizer.mask_token_id)
        mention, word = layout.words_of_mentions
        tags = 2 * layout.mention_type[mention] + (word == layout.mention_words[mention, 0])
        is_marked = ~lesson.marks_type.any(1)[:, None] & is_word & self.sees_mentions
        marks = segment_sum(self.marks(tags), word, len(is_kept))
        marks = nn.functional.embedding(piece_word.clamp(min=0), marks) * is_marked[..., None]
        embeddings = self.encoder.embeddings
        return embeddings.LayerNorm(embeddings.word_embeddings(pieces)) + marks

    def read(self, embedded: Tensor, lesson: Lesson) -> Tensor:
        pieces, _, word_pieces = lesson.words
        with mixed_precision(embedded.device):
            is_real = pieces != self.tokenizer.pad_token_id
            states = run_layers(self.encoder.encoder, embedded, is_real).flatten(0, 1)
            return self.narrow(nn.functional.embedding(word_pieces, states).flatten(1)).float()

    def _text_of(self, instance: Instance) -> tuple[str, np.ndarray, np.ndarray]:
        """Return the plain text, and where its words start and end."""
        spaced = instance.spaced_words if self.sees_spaces else [f"{w} " for w in instance.words]
        lengths = np.fromiter(map(len, spaced), np.int64, len(spaced))
        starts = lengths.cumsum() - lengths
        return "".join(spaced), starts, starts + [len(word) for word in instance.words]
