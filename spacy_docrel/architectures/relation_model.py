"""What every architecture shares: an encoder, then a torch network that scores the pairs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from thinc.api import Model, torch2xp, xp2torch
from torch import nn

from ..errors import DocRelError
from ..features.batching import Batch, Output
from ..nn.layout import TooLargeError
from .by_passage import predict_by_passage, train_by_passage
from .needs import needs_of
from .shim import ModuleShim, backpropagate, run_module, shim_of
from .tok2vec import reading_words

RelationModel = Model[Batch, Output]


def relation_model(
    network: Callable[..., nn.Module],
    encoder: Model,
    learn_rate_scale: float,
    *,
    max_sentences: int | None = None,
    reads_all_words: bool = True,
    **settings: Any,
) -> RelationModel:
    """`network` is called with the settings, `word_width`, `n_entity_types` and `n_labels`.
    With `max_sentences`, it gets long documents passage by passage. One that does not read all
    words needs only the mentions, and the sentences in which a pair has a mention."""
    shim = ModuleShim(partial(network, **settings))
    shim.learn_rate_scale = learn_rate_scale
    # Not among the model's attributes, where the stored value would override the config's.
    shim.max_sentences = max_sentences
    skips_words = not (reads_all_words or needs_of(encoder).reads_other_sentences)
    return Model(
        "relation_model",
        partial(_forward, skips_words),
        init=_initialize,
        layers=[reading_words(encoder)],
        attrs={"dropout_rate": 0.0},
        shims=[shim],
    )


def _initialize(model: Model, X: Batch, Y: None = None) -> None:
    encoder = model.layers[0].initialize(X=X)
    shim_of(model).build(
        word_width=encoder.get_dim("nO"), n_entity_types=X.n_entity_types, n_labels=X.n_labels
    )


def _forward(
    skips_words: bool, model: Model, batch: Batch, is_train: bool
) -> tuple[Output, Callable]:
    forward = partial(_forward_whole, skips_words, model)
    if all(len(instance.passages) <= 1 for instance in batch.instances):
        return forward(batch, is_train)
    if not is_train:
        return predict_by_passage(forward, batch), lambda _: None
    return train_by_passage(forward, batch, in_groups=not needs_of(model.layers[0]).reads_tokens)


def _forward_whole(
    skips_words: bool, model: Model, batch: Batch, is_train: bool
) -> tuple[Output, Callable]:
    if skips_words:
        batch = replace(batch, instances=[own.without_idle_words() for own in batch.instances])
    encoded, backprop_encoder = model.layers[0](batch, is_train)
    if not len(batch.layout.pairs):
        # A shared encoder still waits for this listener's gradient.
        nothing = Output(np.zeros((0, batch.n_labels), dtype=np.float32), None)
        return nothing, lambda _: backprop_encoder(model.ops.alloc2f(*encoded.shape))
    words = xp2torch(encoded, requires_grad=is_train)
    try:
        logits, evidence = run_module(model, words, batch.layout, is_train=is_train)
    except TooLargeError as error:
        raise DocRelError(str(error)) from None

    def backprop(d_logits: np.ndarray) -> None:
        backpropagate(logits, d_logits)
        if words.grad is not None:
            backprop_encoder(torch2xp(words.grad))

    return Output(
        logits.numpy(force=True), None if is_train else evidence.numpy(force=True)
    ), backprop
