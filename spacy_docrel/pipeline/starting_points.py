"""Taking over a trained relation model: that of a bundle, or of the user's own pipeline."""

from dataclasses import replace
from typing import Any

import srsly
from spacy.util import load_config, load_model
from thinc.api import Model

from ..architectures.shim import shim_of
from ..errors import DocRelError
from ..features.schema import Schema
from . import bundles
from .learned import Learned
from .settings import INHERITED

_NAME, _OTHERS = "doc_relation", ("ner", "linker")


def from_bundle(name: str) -> tuple[Model, Learned]:
    nlp = bundles.load(name, exclude=_OTHERS)
    config, component = nlp.get_pipe_config(_NAME), nlp.get_pipe(_NAME)
    learned = replace(
        component.learned,  # type: ignore[attr-defined]
        architecture=dict(config["model"]),
        inherited_settings={setting: config[setting] for setting in INHERITED},
    )
    return component.model, learned  # type: ignore[attr-defined]


def bundled_labels(name: str) -> tuple[str, ...]:
    """Return them without loading any weights."""
    path = bundles.folder_of(name) / "meta.json"
    meta: Any = srsly.read_json(path) if path.is_file() else {}
    return tuple(meta.get("labels", {}).get(_NAME, ()))


def bundled_model(name: str) -> dict[str, Any]:
    """Return the config's block for its relation model."""
    return dict(load_config(bundles.folder_of(name) / "config.cfg")["components"][_NAME]["model"])


def copy_weights(pipeline: str, model: Model) -> Schema:
    """Give the model the weights of the pipeline's. Return the schema that they are for."""
    try:
        is_bundled = pipeline in bundles.BUNDLED
        nlp = bundles.load(pipeline, exclude=_OTHERS) if is_bundled else load_model(pipeline)
        *_, name = (own for own in nlp.pipe_names if nlp.get_pipe_meta(own).factory == _NAME)
        source: Any = nlp.get_pipe(name)
        shim_of(source.model).adapt_to(shim_of(model))
        model.from_bytes(source.model.to_bytes())
    except (OSError, ValueError, KeyError, RuntimeError) as error:
        raise DocRelError(
            f"`start_from` needs a pipeline with a doc_relation component whose model has the "
            f"same settings as this one, and {pipeline} is not one: {error}"
        ) from error
    return source.learned.schema
