"""The encoder for general text: a Hugging Face transformer that sees where the mentions are."""

from collections.abc import Callable
from functools import partial

import torch
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d

from ..features.batching import Batch
from ..features.pieces import cut_into_pieces
from ..nn.encoders.marked_transformer import MarkedTransformer
from . import hub
from .needs import NEEDS, Needs
from .shim import ModuleShim, backpropagate, run_module, shim_of, to_floats

NAME = "spacy_docrel.MarkedTransformer.v1"
# Pretrained weights bear only this share of the rate at which the other layers learn.
LEARN_RATE_SCALE = 0.08
_KIND = "AutoModel"


class _Encoder(MarkedTransformer):
    def __init__(self, *, config: str, tokenizer: str, n_entity_types: int) -> None:
        super().__init__(network=hub.build_network(_KIND, config), n_entity_types=n_entity_types)
        self.tokenizer = hub.build_tokenizer(tokenizer)


@registry.architectures(NAME)
def build_marked_transformer(
    name: str, max_pieces: int = 512, learn_rate_scale: float = LEARN_RATE_SCALE
) -> Model[Batch, Floats2d]:
    needs = Needs(reads_tokens=False, learn_rate_scale=learn_rate_scale)
    return Model(
        NAME,
        partial(_forward, max_pieces),
        init=partial(_initialize, name),
        dims={"nO": None},
        attrs={"dropout_rate": 0.0, NEEDS: needs},
        shims=[ModuleShim(_Encoder)],
    )


# `spacy package` makes a pipeline require the modules that its registered functions come from.
build_marked_transformer.__module__ = "transformers"


def _initialize(name: str, model: Model, X: Batch, Y: None = None) -> None:
    settings, state = hub.download(name, _KIND, "a text encoder")
    shim = shim_of(model)
    shim.build(
        config=settings["config"], tokenizer=settings["tokenizer"], n_entity_types=X.n_entity_types
    )
    shim.module.load_state_dict(shim.module.state_dict() | state)
    model.set_dim("nO", shim.module.width, force=True)


def _forward(
    max_pieces: int, model: Model, batch: Batch, is_train: bool
) -> tuple[Floats2d, Callable]:
    pieces = cut_into_pieces(batch.instances, shim_of(model).module.tokenizer, max_pieces)
    inputs = (torch.as_tensor(own, device=batch.layout.pairs.device) for own in pieces)
    output = run_module(model, *inputs, batch.layout, is_train=is_train)
    return to_floats(output), partial(backpropagate, output)
