"""A Hugging Face transformer as the encoder, over windows that fit its length limit."""

from collections.abc import Iterator

import numpy as np
from spacy.tokens import Doc, Span
from spacy.util import registry
from thinc.api import Model, reduce_mean

from ..errors import missing_extra
from .needs import NEEDS, Needs

# Room for the special pieces, and for words that split differently in running text.
_USABLE_SHARE = 0.9
_OVERLAP_SHARE = 0.25
# A model is otherwise loaded as it was saved, and thinc cannot compute in half precision.
FULL_PRECISION = {"dtype": "float32"}


@registry.architectures("spacy_docrel.Transformer.v2")
def build_transformer(name: str, max_pieces: int = 512, learn_rate_scale: float = 0.015) -> Model:
    """spacy-transformers measures its windows in tokens, and drops the pieces that do not fit.
    Pretrained weights bear only a small share of the rate at which the other layers learn."""
    try:
        from spacy_transformers.architectures import transformer_tok2vec_v3
    except ImportError as error:
        raise missing_extra("A transformer", "transformers", error) from error

    def windows(docs: list[Doc]) -> list[list[Span]]:
        tokenizer = next(node.tokenizer for node in model.walk() if hasattr(node, "tokenizer"))
        pieces = (
            tokenizer([token.text for token in doc], add_special_tokens=False)["input_ids"]
            for doc in docs
        )
        budget = int(_USABLE_SHARE * max_pieces)
        return [
            [doc[start:end] for start, end in fit_windows([*map(len, own)], budget)]
            for doc, own in zip(docs, pieces, strict=True)
        ]

    model = transformer_tok2vec_v3(
        name,
        get_spans=windows,
        tokenizer_config={"use_fast": True, "model_max_length": max_pieces},
        transformer_config=dict(FULL_PRECISION),
        pooling=reduce_mean(),
    )
    model.attrs[NEEDS] = Needs(learn_rate_scale=learn_rate_scale)
    return model


@registry.architectures("spacy_docrel.Transformer.v1")
def build_transformer_v1(name: str, max_pieces: int = 512) -> Model:
    """Stored pipelines name this version, which learns at the optimizer's own rate."""
    return build_transformer(name, max_pieces, learn_rate_scale=1.0)


# `spacy package` makes a pipeline require the modules that its registered functions come from.
build_transformer.__module__ = build_transformer_v1.__module__ = "spacy_transformers"


def fit_windows(sizes: list[int], budget: int) -> Iterator[tuple[int, int]]:
    """Cover the items with overlapping ranges whose sizes add up to no more than the budget."""
    before = np.cumsum([0, *sizes])
    start = end = 0
    while end < len(sizes):
        end = max(int(np.searchsorted(before, before[start] + budget, "right")) - 1, start + 1)
        yield start, end
        start = max(int(np.searchsorted(before, before[end] - _OVERLAP_SHARE * budget)), start + 1)
