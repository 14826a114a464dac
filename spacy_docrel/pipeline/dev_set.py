"""The documents on which `doc_relation` is calibrated while it trains."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import registry

from ..formats import read


class DevSet:
    def __init__(self, path: str, nlp: Language, component: str) -> None:
        self.docs = list(read(path, nlp))
        self._nlp, self._component = nlp, component
        self._eval_frequency = nlp.config.interpolate()["training"]["eval_frequency"]
        self._n_steps = 0

    def count_step(self) -> bool:
        """Tell whether `spacy train` evaluates and saves the pipeline after this step."""
        self._n_steps += 1
        return (self._n_steps - 1) % self._eval_frequency == 0

    def from_raw_text(self) -> list[Doc]:
        """Return the texts as the components before this one annotate them."""
        names = self._nlp.pipe_names
        later = names[names.index(self._component) :]
        return list(self._nlp.pipe((doc.text for doc in self.docs), disable=later))

    def encoded(self) -> list[Doc]:
        """Return the Docs, fresh from any components that the relation model listens to."""
        docs = self.docs
        for _, pipe in self._nlp.pipeline:
            if self._component in getattr(pipe, "listening_components", ()):
                docs = list(pipe.pipe(docs, batch_size=self._nlp.batch_size))  # type: ignore[attr-defined]
        return docs


@registry.callbacks("spacy_docrel.resume_sourced.v1")
def make_resume_sourced() -> Callable[[Language], None]:
    """spaCy does not initialize a sourced component, and so would never give it its `dev`.
    This callback, as `[initialize.after_init]`, does."""

    def resume_sourced(nlp: Language) -> None:
        config = nlp.config.interpolate()
        frozen = config["training"]["frozen_components"]
        settings: dict[str, Any] = config["initialize"]["components"]
        for name, pipe in nlp.components:
            if name in nlp.disabled and name not in frozen and hasattr(pipe, "prepare_training"):
                pipe.prepare_training(nlp, settings.get(name, {}).get("dev"))

    return resume_sourced
