"""Any spaCy tok2vec layer as the encoder: inline or a listener, transformers included."""

import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import Any, cast

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from ..errors import DocRelError, DocRelWarning
from ..features.batching import Batch
from .needs import needs_of


def reading_words(encoder: Model) -> Model[Batch, Floats2d]:
    """If the encoder reads tokens, give each word the vector of the token that it starts in."""
    if not needs_of(encoder).reads_tokens:
        return encoder
    return Model(
        "words_from_tokens", _forward, init=_initialize, layers=[encoder], dims={"nO": None}
    )


def _initialize(model: Model, X: Batch, Y: None = None) -> None:
    tok2vec = model.layers[0]
    docs = [instance.doc for instance in X.instances if instance.doc]
    tok2vec.initialize(X=docs)
    model.set_dim(
        "nO", tok2vec.maybe_get_dim("nO") or tok2vec.predict(docs)[0].shape[1], force=True
    )


def _forward(model: Model, batch: Batch, is_train: bool) -> tuple[Floats2d, Callable]:
    tok2vec = model.layers[0]
    # A listener needs the very Docs that its upstream saw. Inline transformers fail on empty Docs.
    listens = any(hasattr(node, "upstream_name") for node in tok2vec.walk())
    docs: list[Doc] = []
    token_of_word: list[Any] = []
    n_tokens = 0
    # The passages of a long Doc come one after the other.
    token_starts = lru_cache(maxsize=1)(lambda doc: doc.to_array("IDX").astype(int))
    for instance in (i for i in batch.instances if listens or i.doc):
        doc = cast(Doc, instance.doc)
        tokens = np.searchsorted(token_starts(doc), instance.word_places[:, 0], "right") - 1
        if instance.is_excerpt and not listens and len(tokens):
            doc, tokens = doc[tokens[0] : tokens[-1] + 1].as_doc(), tokens - tokens[0]
        if not (instance.is_excerpt and docs and docs[-1] is doc):
            docs.append(doc)
            n_tokens += len(doc)
        token_of_word.append(n_tokens - len(doc) + tokens)
    outputs, backprop_tokens = tok2vec(docs, is_train)
    rows = model.ops.asarray1i(np.concatenate(token_of_word).tolist())
    words = model.ops.xp.concatenate([output for output in outputs if len(output)])[rows]
    _check_encoded(model.ops.to_numpy(words.any(axis=1)), batch)

    def backprop(d_words: Floats2d) -> None:
        d_tokens = model.ops.alloc2f(n_tokens, d_words.shape[1])
        model.ops.scatter_add(d_tokens, rows, model.ops.as_contig(d_words))
        backprop_tokens(
            model.ops.xp.split(d_tokens, np.cumsum([len(d) for d in docs])[:-1].tolist())
        )

    return words, backprop


def _check_encoded(is_encoded: np.ndarray, batch: Batch) -> None:
    """spaCy gives zeros, and no error, for tokens that an encoder did not see."""
    if not is_encoded.any():
        raise DocRelError(
            "The encoder returned only zeros: the component that it listens to did not run. "
            "Enable that component, and if it is frozen, add it to `annotating_components`."
        )
    words = [word for instance in batch.instances for word in instance.words]
    if any(words[position].isalnum() for position in np.flatnonzero(~is_encoded)):
        warnings.warn(
            "The encoder left some words without a vector, as a transformer does past its "
            "length limit. Use `spacy_docrel.Transformer.v1`, or smaller `strided_spans`.",
            DocRelWarning,
            stacklevel=2,
        )
