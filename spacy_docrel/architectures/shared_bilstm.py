"""The encoder whose one pass over a text serves both NER and relations.

Each component holds a whole copy of it, and so can be saved, sourced or fine-tuned alone. While two
copies have equal weights, the second takes over the sentences that the first has just read.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from threading import Lock

import torch
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d
from torch import Tensor

from ..features.batching import Batch
from ..nn.encoders.noise import Noise
from ..nn.encoders.shared_encoder import SharedEncoder, depth_of
from .lexicon_encoders import encode
from .needs import NEEDS, SENTENCE_BY_SENTENCE
from .pretrained import SHARED_ENCODER, read_weights, start_from_weights
from .shim import ModuleShim, shim_of, to_floats

NAME = "spacy_docrel.SharedBiLSTM.v1"

# About 130 MB, and more than a batch of the bundled pipelines has.
_MAX_WAITING_WORDS = 100_000


class _Waiting:
    """The states of sentences that NER has read, until the relations take them. A sentence that is
    never taken keeps its whole batch in memory, so batches are counted and dropped whole."""

    def __init__(self) -> None:
        self._batches: list[tuple[int, dict[Hashable, Tensor]]] = []
        self._lock = Lock()

    def add(self, states: dict[Hashable, Tensor], n_words: int) -> None:
        with self._lock:
            self._batches.append((n_words, states))
            while sum(size for size, _ in self._batches) > _MAX_WAITING_WORDS:
                del self._batches[0]

    def take(self, keys: set[Hashable]) -> dict[Hashable, Tensor]:
        """Return those that are there."""
        with self._lock:
            found = {k: own.pop(k) for _, own in self._batches for k in keys.intersection(own)}
            self._batches = [(size, own) for size, own in self._batches if own]
        return found


_WAITING = _Waiting()


@registry.architectures(NAME)
def build_shared_bilstm(
    weights: str | None = None,
    embedding_dropout: float = 0.1,
    word_dropout: float = 0.0,
    mention_dropout: float = 0.0,
    adversarial: float = 0.0,
) -> Model[Batch, Floats2d]:
    """Training starts from the encoder of `biomed`, or from a file of `weights`."""
    noise = Noise(embedding_dropout, word_dropout, mention_dropout)
    return Model(
        NAME,
        partial(_forward, adversarial),
        init=partial(_initialize, Path(weights or SHARED_ENCODER)),
        dims={"nO": None},
        attrs={"dropout_rate": 0.0, "rows": {}, NEEDS: SENTENCE_BY_SENTENCE},
        shims=[ModuleShim(partial(SharedEncoder, noise=noise))],
    )


def _initialize(path: Path, model: Model, X: Batch, Y: None = None) -> None:
    state = read_weights(path)
    start_from_weights(model, state, depth=depth_of(state))


def _forward(
    adversarial: float, model: Model, batch: Batch, is_train: bool
) -> tuple[Floats2d, Callable]:
    if not is_train:
        return to_floats(_encode_once(model, batch)), lambda _: None
    output, backprop = encode(model, batch, is_train, adversarial)
    return to_floats(output), backprop


def _encode_once(model: Model, batch: Batch) -> Tensor:
    fingerprint = shim_of(model).fingerprint
    sentences = [
        ((fingerprint, *instance.words[start:end]), (instance, number))
        for instance in batch.instances
        for number, (start, end) in enumerate(pairwise(instance.sentence_starts.tolist()))
        if start < end
    ]
    keys: list[Hashable] = [key for key, _ in sentences]
    is_for_ner = not len(batch.layout.mention_words)
    if is_for_ner or not (states := _WAITING.take({*keys})):
        output, _ = encode(model, batch, False)
        if is_for_ner:
            _WAITING.add(_by_sentence(keys, output, batch), len(output))
        return output
    # An earlier batch may have taken a sentence that is repeated, or a mention may split a word.
    missing = {key: own.excerpt(n, n + 1)[0] for key, (own, n) in sentences if key not in states}
    if missing:
        rest = replace(batch, instances=[*missing.values()])
        states |= _by_sentence(missing, encode(model, rest, False)[0], rest)
    return torch.cat([states[key] for key in keys])


def _by_sentence(keys: Iterable[Hashable], words: Tensor, batch: Batch) -> dict[Hashable, Tensor]:
    return dict(zip(keys, words.split(batch.layout.sentence_lengths.tolist()), strict=True))
