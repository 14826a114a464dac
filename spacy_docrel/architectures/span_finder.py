"""The model of `word_ner`: an encoder, and a network that finds spans among its words."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from spacy.util import registry
from thinc.api import Model, torch2xp, xp2torch

from ..features.batching import Batch
from ..nn.span_finder import SpanFinder
from .shim import ModuleShim, backpropagate, run_module, shim_of
from .tok2vec import reading_words


class FoundSpans(NamedTuple):
    """As `nn.span_finder.SpanScores`. Words are numbered through the batch."""

    spans: np.ndarray
    logits: np.ndarray


@registry.architectures("spacy_docrel.SpanFinder.v1")
def build_span_finder(
    encoder: Model, width: int = 128, learn_rate_scale: float = 1.0
) -> Model[Batch, FoundSpans]:
    shim = ModuleShim(partial(SpanFinder, width=width))
    shim.learn_rate_scale = learn_rate_scale
    return Model(
        "span_finder",
        _forward,
        init=_initialize,
        layers=[reading_words(encoder)],
        attrs={"dropout_rate": 0.0},
        shims=[shim],
    )


def _initialize(model: Model, X: Batch, Y: None = None) -> None:
    encoder = model.layers[0].initialize(X=X)
    shim_of(model).build(word_width=encoder.get_dim("nO"), n_labels=X.n_labels)


def _forward(model: Model, batch: Batch, is_train: bool) -> tuple[FoundSpans, Callable]:
    encoded, backprop_encoder = model.layers[0](batch, is_train)
    words = xp2torch(encoded, requires_grad=is_train)
    spans, logits = run_module(model, words, batch.layout, is_train=is_train)

    def backprop(d_logits: np.ndarray) -> None:
        backpropagate(logits, d_logits)
        if words.grad is not None:
            backprop_encoder(torch2xp(words.grad))

    return FoundSpans(spans.numpy(force=True), logits.numpy(force=True)), backprop
