"""One of our encoders as a tok2vec layer, so that spaCy's `ner` can read through it."""

from collections.abc import Callable
from functools import partial

import numpy as np
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d

from ..document.content import Content
from ..document.reader import marked_starts
from ..document.recent import text_of
from ..document.sentences import Segmentation
from ..features.batching import Batch, group_by_size
from ..features.instances import Instance, words_only


@registry.architectures("spacy_docrel.Tok2Vec.v1")
def build_tok2vec(
    encoder: Model, segmentation: Segmentation = "sentences"
) -> Model[list[Doc], list[Floats2d]]:
    """A token's vector is the sum of those of its first and its last word."""
    return Model(
        "tokens_from_words",
        partial(_forward, segmentation),
        init=partial(_initialize, segmentation),
        layers=[encoder],
        dims={"nO": None},
    )


def _batch(segmentation: Segmentation, docs: list[Doc]) -> Batch:
    contents = (Content(text_of(doc), (), segmentation, marked_starts(doc)) for doc in docs)
    return Batch([words_only(content) for content in contents], n_entity_types=1, n_labels=0)


def _initialize(
    segmentation: Segmentation, model: Model, X: list[Doc] | None = None, Y: None = None
) -> None:
    encoder = model.layers[0].initialize(X=_batch(segmentation, X or []))
    model.set_dim("nO", encoder.get_dim("nO"), force=True)


def _forward(
    segmentation: Segmentation, model: Model, docs: list[Doc], is_train: bool
) -> tuple[list[Floats2d], Callable]:
    if is_train:
        return _encode(segmentation, model, docs, is_train)
    # spaCy hands over a thousand Docs at a time, which would take gigabytes to encode at once.
    vectors: dict[int, Floats2d] = {}
    for positions in group_by_size(dict(enumerate(map(len, docs)))):
        encoded, _ = _encode(
            segmentation, model, [docs[position] for position in positions], is_train
        )
        vectors.update(zip(positions, encoded, strict=True))
    return [vectors[position] for position in range(len(docs))], lambda _: []


def _encode(
    segmentation: Segmentation, model: Model, docs: list[Doc], is_train: bool
) -> tuple[list[Floats2d], Callable]:
    ops, batch = model.ops, _batch(segmentation, docs)
    n_words = np.array([len(instance.words) for instance in batch.instances], dtype=int)
    if not n_words.any():
        return [ops.alloc2f(len(doc), model.get_dim("nO")) for doc in docs], lambda _: []
    words, backprop_words = model.layers[0](batch, is_train)
    starts = (n_words.cumsum() - n_words).clip(max=len(words) - 1)
    ends = [
        start + _end_words(doc, instance)
        for doc, instance, start in zip(docs, batch.instances, starts, strict=True)
    ]
    first, last = map(ops.asarray1i, np.concatenate(ends, axis=1))
    is_space = np.concatenate([doc.to_array(["IS_SPACE"]) for doc in docs])
    is_text = ops.xp.asarray(is_space[:, None] == 0)

    def backprop(d_docs: list[Floats2d]) -> list:
        d_tokens, d_words = ops.flatten(d_docs) * is_text, ops.alloc2f(*words.shape)
        for rows in (first, last):
            ops.scatter_add(d_words, rows, d_tokens)
        backprop_words(d_words)
        return []

    tokens = (words[first] + words[last]) * is_text
    return ops.xp.split(tokens, np.cumsum([len(doc) for doc in docs])[:-1].tolist()), backprop


def _end_words(doc: Doc, instance: Instance) -> np.ndarray:
    """Return the first and the last word of each token: `(2, n_tokens)`."""
    start, length = doc.to_array(["IDX", "LENGTH"]).astype(int).reshape(-1, 2).T
    ends = np.stack([start, start + length - 1])
    return (np.searchsorted(instance.word_places[:, 0], ends, side="right") - 1).clip(min=0)
