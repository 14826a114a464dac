"""Hugging Face models, kept as JSON and tensors so that a saved pipeline needs no hub or pickle."""

import json
from collections.abc import Callable
from typing import Any

from torch import Tensor, nn

from ..errors import DocRelError, missing_extra
from ..nn.products import Linear


def download(
    name: str, kind: str, wanted: str, check: Callable[[Any], object] = id
) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """Return the settings and the weights of a model on the hub or in a folder. `kind` is one of
    the `AutoModel` classes, and `check` may refuse the config before the weights are fetched."""
    transformers = _transformers()
    transformers.utils.logging.disable_progress_bar()
    verbosity = transformers.utils.logging.get_verbosity()
    # It would list the weights of the model's old task, which are not needed.
    transformers.utils.logging.set_verbosity_error()
    try:
        check(transformers.AutoConfig.from_pretrained(name, trust_remote_code=False))
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        network = getattr(transformers, kind).from_pretrained(name, trust_remote_code=False)
    except Exception as error:  # the hub, the files and the classes each fail in their own way
        raise DocRelError(
            f"Cannot load the model {name!r}. Name {wanted} on the Hugging Face hub, or its "
            f"folder. The cause: {' '.join(str(error).split()):.300}"
        ) from error
    finally:
        transformers.utils.logging.set_verbosity(verbosity)
    settings = {
        "config": network.config.to_json_string(),
        "tokenizer": tokenizer.backend_tokenizer.to_str(),
        "has_types": "token_type_ids" in tokenizer.model_input_names,
    }
    return settings, {f"network.{key}": own for key, own in network.state_dict().items()}


def build_network(kind: str, config: str) -> Any:
    transformers = _transformers()
    settings = transformers.AutoConfig.for_model(**json.loads(config))
    network = getattr(transformers, kind).from_config(settings).float()
    for layer in (own for own in network.modules() if type(own) is nn.Linear):
        layer.__class__ = Linear
    return network


def build_tokenizer(saved: str) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_str(saved)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def _transformers() -> Any:
    try:
        import transformers
    except ImportError as error:
        raise missing_extra("A Hugging Face model", "transformers", error) from error
    return transformers
