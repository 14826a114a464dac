"""What an encoder declares of itself, so that nothing has to recognise it by name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

from thinc.api import Model, Optimizer

NEEDS = "needs"


@dataclass(frozen=True)
class Needs:
    """An encoder keeps this in `attrs[NEEDS]`. The defaults are those of spaCy's own layers."""

    reads_tokens: bool = True  # and so takes Docs, where the others take a batch of words
    reads_other_sentences: bool = True  # than the one that a word is in
    learn_rate_scale: float = 1.0


SENTENCE_BY_SENTENCE = Needs(reads_tokens=False, reads_other_sentences=False)


def needs_of(encoder: Model) -> Needs:
    return encoder.attrs.get(NEEDS, Needs())


def at_declared_rates(model: Model, optimizer: Optimizer) -> Optimizer:
    """Return the optimizer, but with each encoder's own learning rate for its torch modules."""
    scales = {
        shim.id: needs_of(encoder).learn_rate_scale
        for encoder in model.walk()
        if NEEDS in encoder.attrs
        for node in encoder.walk()
        for shim in node.shims
    }

    def step(key: tuple[int, str], *arrays: Any, lr_scale: float = 1.0) -> Callable:
        return optimizer(key, *arrays, lr_scale=lr_scale * scales.get(key[0], 1.0))

    return cast(Optimizer, step)
