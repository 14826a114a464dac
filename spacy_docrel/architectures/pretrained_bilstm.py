"""The default encoder of the document graph: a BiLSTM that was pretrained on biomedical text."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

import safetensors.torch
import torch
from spacy.lang.lex_attrs import word_shape
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d

from ..batching import Batch
from ..errors import DocRelError
from ..nn.context_encoder import N_SPELLINGS, ContextEncoder
from ..vectors import load_vectors
from ..words import word_key
from .pretrained import ENCODER, VECTORS
from .shim import ModuleShim, backpropagate, run_module, shim_of, to_floats
from .word_inputs import hash_parts, word_inputs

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
        attrs={"dropout_rate": 0.0, "rows": {}},
        shims=[shim],
    )


def _initialize(path: Path, model: Model, X: Batch, Y: None = None) -> None:
    if not path.is_file():
        raise DocRelError(f"{path}: there is no such file. Correct the encoder's `weights`.")
    table, state = load_vectors(VECTORS), safetensors.torch.load_file(path)
    shim = shim_of(model)
    shim.build(
        n_vectors=len(table.words),
        vector_width=table.width,
        n_entity_types=X.n_entity_types,
        width=len(state["lexicon.output.bias"]),
    )
    shim.module.load_state_dict(shim.module.state_dict() | state)
    shim.module.lexicon.vectors[:-1] = torch.tensor(table.directions)
    model.attrs["rows"] = table.rows
    model.set_dim("nO", shim.module.width, force=True)


def _forward(
    adversarial: float, model: Model, batch: Batch, is_train: bool
) -> tuple[Floats2d, Callable]:
    """Adversarial training (Miyato et al. 2017): the backward pass finds the small change to the
    words that would raise the loss most, and the component trains on the batch again with it."""
    features, which = word_inputs(batch, model.attrs["rows"], spelling_hashes)
    nudge = batch.nudges.get(batch.part)
    if nudge is None:
        seeks = is_train and bool(adversarial)
        shape = (len(which), model.get_dim("nO")) if seeks else ()
        nudge = torch.zeros(shape, device=which.device, requires_grad=seeks)
    output = run_module(model, features, which, nudge, batch.layout, is_train=is_train)

    def backprop(d_output: Floats2d) -> None:
        backpropagate(output, d_output)
        if nudge.grad is not None:
            size = nudge.grad.square().mean().sqrt().clamp(min=1e-12)
            batch.nudges[batch.part] = adversarial * nudge.grad / size

    return to_floats(output), backprop


@lru_cache(maxsize=2**17)
def spelling_hashes(word: str) -> bytes:
    key = word_key(word)
    parts = (key, word_shape(word), key[:3], key[:5], key[-3:], key[-5:])
    return hash_parts((f"{number} {part}" for number, part in enumerate(parts)), N_SPELLINGS)
