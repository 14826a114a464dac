"""The default encoder of the document graph: a BiLSTM that was pretrained on biomedical text."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d

from ..features.batching import Batch
from ..nn.encoders.context_encoder import ContextEncoder
from .needs import NEEDS, Needs
from .pretrained import ENCODER, read_weights, start_from_weights
from .shim import ModuleShim, backpropagate, run_module, to_floats
from .word_inputs import spelling_hashes, word_inputs

NAME = "spacy_docrel.PretrainedBiLSTM.v1"


@registry.architectures(NAME)
def build_pretrained_bilstm(
    weights: str | None = None,
    embedding_dropout: float = 0.1,
    word_dropout: float = 0.1,
    mention_dropout: float = 0.2,
    adversarial: float = 0.01,
) -> Model[Batch, Floats2d]:
    shim = ModuleShim(
        partial(
            ContextEncoder,
            embedding_dropout=embedding_dropout,
            word_dropout=word_dropout,
            mention_dropout=mention_dropout,
        )
    )
    return Model(
        NAME,
        partial(_forward, adversarial),
        init=partial(_initialize, Path(weights or ENCODER)),
        dims={"nO": None},
        attrs={"dropout_rate": 0.0, "rows": {}, NEEDS: Needs(reads_tokens=False)},
        shims=[shim],
    )


def _initialize(path: Path, model: Model, X: Batch, Y: None = None) -> None:
    start_from_weights(model, read_weights(path), n_entity_types=X.n_entity_types)


def _forward(
    adversarial: float, model: Model, batch: Batch, is_train: bool
) -> tuple[Floats2d, Callable]:
    """Adversarial training (Miyato et al. 2017): the backward pass finds the small change to the
    words that would raise the loss most, and the component trains on the batch again with it."""
    features, word_rows = word_inputs(batch, model.attrs["rows"], spelling_hashes)
    perturbation = batch.perturbations.get(batch.part)
    if perturbation is None:
        wants_gradient = is_train and bool(adversarial)
        shape = (len(word_rows), model.get_dim("nO")) if wants_gradient else ()
        perturbation = torch.zeros(shape, device=word_rows.device, requires_grad=wants_gradient)
    output = run_module(model, features, word_rows, perturbation, batch.layout, is_train=is_train)

    def backprop(d_output: Floats2d) -> None:
        backpropagate(output, d_output)
        if perturbation.grad is not None:
            size = perturbation.grad.square().mean().sqrt().clamp(min=1e-12)
            batch.perturbations[batch.part] = adversarial * perturbation.grad / size

    return to_floats(output), backprop
