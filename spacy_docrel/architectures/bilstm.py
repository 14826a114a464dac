"""The built-in encoder: a BiLSTM over word vectors that it carries itself."""

from collections.abc import Callable
from functools import lru_cache, partial

import torch
from spacy.lang.lex_attrs import word_shape
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d

from ..document.words import word_key
from ..errors import DocRelError
from ..features.batching import Batch
from ..nn.encoders.word_encoder import N_HASHES, WordEncoder
from ..vectors import VectorTable, load_vectors
from .needs import NEEDS, SENTENCE_BY_SENTENCE
from .shim import ModuleShim, backpropagate, run_module, shim_of, to_floats
from .word_inputs import hash_parts, word_inputs

NAME = "spacy_docrel.BiLSTM.v1"


@registry.architectures(NAME)
def build_bilstm(
    vectors: str | None = "biomedical",
    spelling_width: int = 0,
    type_width: int = 20,
    width: int = 200,
    depth: int = 1,
    embedding_dropout: float = 0.3,
    word_dropout: float = 0.1,
) -> Model[Batch, Floats2d]:
    if vectors is None and not spelling_width:
        raise DocRelError("Without `vectors` the encoder needs a `spelling_width`, such as 64.")
    if width % 2:
        raise DocRelError(f"The encoder's `width` covers two directions, so {width} must be even.")
    build = partial(
        WordEncoder,
        spelling_width=spelling_width,
        type_width=type_width,
        width=width,
        depth=depth,
        embedding_dropout=embedding_dropout,
        word_dropout=word_dropout,
    )
    return Model(
        NAME,
        _forward,
        init=partial(_initialize, vectors),
        dims={"nO": None},
        attrs={"dropout_rate": 0.0, "rows": {}, NEEDS: SENTENCE_BY_SENTENCE},
        shims=[ModuleShim(build)],
    )


def _initialize(vectors: str | None, model: Model, X: Batch, Y: None = None) -> None:
    table = VectorTable.empty() if vectors is None else load_vectors(vectors)
    shim = shim_of(model)
    shim.build(
        n_vectors=len(table.words), vector_width=table.width, n_entity_types=X.n_entity_types
    )
    shim.module.vectors[:-1] = torch.tensor(table.directions)
    model.attrs["rows"] = table.rows
    model.set_dim("nO", shim.module.width, force=True)


def _forward(model: Model, batch: Batch, is_train: bool) -> tuple[Floats2d, Callable]:
    inputs = word_inputs(batch, model.attrs["rows"], _hashes)
    output = run_module(model, *inputs, batch.layout, is_train=is_train)
    return to_floats(output), partial(backpropagate, output)


@lru_cache(maxsize=2**17)
def _hashes(word: str) -> bytes:
    key = word_key(word)
    spellings = (f"word {key}", f"suffix {key[-3:]}", f"shape {word_shape(word)}")
    return hash_parts(spellings, N_HASHES)
