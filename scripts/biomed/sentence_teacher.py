"""A transformer that says whether a sentence states a side effect.

It knows far more of the language than a BiLSTM does, and so gets wordings right that no training
sentence has. The pipelines learn from its answers on many more sentences.
"""

import random
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from .examples import Example
from .labels import CID, LABELS, POSITIVE

MODEL = "cross-encoder/nli-deberta-v3-xsmall"
_CID = LABELS.index(CID)
_BATCH_SIZE, _LEARN_RATE = 24, 6e-5


class Claim(NamedTuple):
    sentence: str
    hypothesis: str
    example: Example
    row: int  # among the example's pairs


def claims(examples: Sequence[Example], per_sentence: int) -> Iterator[Claim]:
    """Yield some of the pairs of which each example knows whether they are a side effect."""
    for example in examples:
        own, rows = example.instance, np.flatnonzero(example.is_known[:, _CID]).tolist()
        for row in random.sample(rows, min(len(rows), per_sentence)):
            places = (own.mention_words[own.mention_entity == end][0] for end in own.pairs[row])
            chemical, disease = (" ".join(own.words[slice(*place)]) for place in places)
            yield Claim(" ".join(own.words), f"{chemical} causes {disease}.", example, row)


class SentenceTeacher:
    def __init__(self, bfloat16: bool) -> None:
        self.bfloat16 = bfloat16
        self.tokenizer: Any = AutoTokenizer.from_pretrained(MODEL)
        self.model: Any = AutoModelForSequenceClassification.from_pretrained(MODEL)
        self.model.get_input_embeddings().requires_grad_(False)

    def train(self, known: Sequence[Claim]) -> None:
        batches = _by_length(known)
        random.shuffle(batches)
        optimizer = torch.optim.AdamW(self.model.parameters(), fused=True)
        for step, batch in enumerate(batches):
            truth = torch.tensor([own.example.targets[own.row, _CID] for own in batch])
            functional.binary_cross_entropy_with_logits(self._logits(batch), truth).backward()
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
            progress = (step + 1) / len(batches)
            optimizer.param_groups[0]["lr"] = _LEARN_RATE * min(20 * progress, 1 - progress)
            optimizer.step()
            optimizer.zero_grad()

    @torch.inference_mode()
    def label(self, examples: Sequence[Example]) -> None:
        """Answer the question of one pair in each example, and make its others unknown."""
        asked = list(claims(examples, per_sentence=1))
        for example in examples:
            example.is_known[:] = False
        columns = [_CID, LABELS.index(POSITIVE)]
        for batch in _by_length(asked):
            for claim, score in zip(batch, self._logits(batch).sigmoid().tolist(), strict=True):
                claim.example.targets[claim.row, columns] = score
                claim.example.is_known[claim.row, columns] = True

    def _logits(self, batch: Sequence[Claim]) -> Tensor:
        """Return the log odds of entailment."""
        texts = [own.sentence for own in batch], [own.hypothesis for own in batch]
        with torch.autocast("cpu", torch.bfloat16, enabled=self.bfloat16):
            output = self.model(**self.tokenizer(*texts, padding=True, return_tensors="pt"))
        logits = output.logits.float()
        entails = torch.arange(logits.shape[1]) == self.model.config.label2id["entailment"]
        return logits[:, entails][:, 0] - logits[:, ~entails].logsumexp(1)


def _by_length(asked: Sequence[Claim]) -> list[list[Claim]]:
    # The noise mixes the corpora, whose sentences differ in length.
    ordered = sorted(asked, key=lambda own: len(own.sentence) + 30 * random.random())
    return [ordered[start : start + _BATCH_SIZE] for start in range(0, len(ordered), _BATCH_SIZE)]
