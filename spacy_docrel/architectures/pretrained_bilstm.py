"""The default encoder of the document graph: a BiLSTM that was pretrained on biomedical text."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d

from ..features.batching import Batch
from ..nn.encoders.context_encoder import ContextEncoder
from ..nn.encoders.noise import Noise
from .lexicon_encoders import encode
from .needs import NEEDS, SENTENCE_BY_SENTENCE
from .pretrained import ENCODER, read_weights, start_from_weights
from .shim import ModuleShim, to_floats

NAME = "spacy_docrel.PretrainedBiLSTM.v1"


@registry.architectures(NAME)
def build_pretrained_bilstm(
    weights: str | None = None,
    embedding_dropout: float = 0.1,
    word_dropout: float = 0.1,
    mention_dropout: float = 0.2,
    adversarial: float = 0.01,
) -> Model[Batch, Floats2d]:
    noise = Noise(embedding_dropout, word_dropout, mention_dropout)
    return Model(
        NAME,
        partial(_forward, adversarial),
        init=partial(_initialize, Path(weights or ENCODER)),
        dims={"nO": None},
        attrs={"dropout_rate": 0.0, "rows": {}, NEEDS: SENTENCE_BY_SENTENCE},
        shims=[ModuleShim(partial(ContextEncoder, noise=noise))],
    )


def _initialize(path: Path, model: Model, X: Batch, Y: None = None) -> None:
    start_from_weights(model, read_weights(path), n_entity_types=X.n_entity_types)


def _forward(
    adversarial: float, model: Model, batch: Batch, is_train: bool
) -> tuple[Floats2d, Callable]:
    output, backprop = encode(model, batch, is_train, adversarial)
    return to_floats(output), backprop
