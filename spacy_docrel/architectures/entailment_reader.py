"""A Hugging Face model that says whether one text entails another."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from ..errors import DocRelError, missing_extra

# A premise and a hypothesis.
Question = tuple[str, str]

_PIECES_PER_BATCH, _MAX_PIECES = 1_500, 512


class EntailmentReader(nn.Module):
    """It is built from JSON alone, so that a saved pipeline needs neither the hub nor a pickle."""

    def __init__(self, *, config: str, tokenizer: str, has_types: bool) -> None:
        super().__init__()
        transformers = _transformers()
        from tokenizers import Tokenizer

        settings = transformers.AutoConfig.for_model(**json.loads(config))
        self.network = transformers.AutoModelForSequenceClassification.from_config(settings)
        self.network.float().get_input_embeddings().requires_grad_(False)
        self.tokenizer, self.has_types = Tokenizer.from_str(tokenizer), has_types
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(min(_MAX_PIECES, settings.max_position_embeddings - 2))
        self.entails = _entailment_class(settings)

    def forward(self, questions: Sequence[Question]) -> Tensor:
        """Return the log odds of entailment."""
        logits = torch.zeros(len(questions))
        for numbers, own in self.in_batches(questions):
            logits[numbers] = own.detach().cpu()
        return logits

    def in_batches(self, questions: Sequence[Question]) -> Iterator[tuple[list[int], Tensor]]:
        """Yield the numbers of some questions that are about as long, and their log odds."""
        encodings = self.tokenizer.encode_batch(list(questions))
        waiting = sorted(range(len(encodings)), key=lambda number: len(encodings[number]))
        while waiting:
            size = max(_PIECES_PER_BATCH // len(encodings[waiting[-1]]), 1)
            numbers, waiting[-size:] = waiting[-size:], []
            yield numbers, self._log_odds([encodings[number] for number in numbers])

    def _log_odds(self, encodings: Sequence[Any]) -> Tensor:
        length = max(map(len, encodings))
        for encoding in encodings:
            encoding.pad(length, pad_id=self.network.config.pad_token_id or 0)
        fields = {"input_ids": "ids", "attention_mask": "attention_mask"}
        fields |= {"token_type_ids": "type_ids"} if self.has_types else {}
        inputs = {
            name: torch.tensor([getattr(own, key) for own in encodings], device=self.network.device)
            for name, key in fields.items()
        }
        _narrow_relative_positions(self.network, length)
        logits = self.network(**inputs).logits.float()
        is_other = torch.arange(logits.shape[1], device=logits.device) != self.entails
        return logits[:, self.entails] - logits[:, is_other].logsumexp(1)


def download(name: str) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """Return the settings and the weights for a reader, from the hub or from a folder."""
    transformers = _transformers()
    transformers.utils.logging.disable_progress_bar()
    try:
        _entailment_class(transformers.AutoConfig.from_pretrained(name, trust_remote_code=False))
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        network = transformers.AutoModelForSequenceClassification.from_pretrained(
            name, trust_remote_code=False
        )
    except Exception as error:  # the hub, the files and the classes each fail in their own way
        raise DocRelError(
            f"Cannot load the model {name!r}. Name one for natural language inference on the "
            f"Hugging Face hub, or its folder. The cause: {' '.join(str(error).split()):.300}"
        ) from error
    settings = {
        "config": network.config.to_json_string(),
        "tokenizer": tokenizer.backend_tokenizer.to_str(),
        "has_types": "token_type_ids" in tokenizer.model_input_names,
    }
    return settings, {f"network.{key}": own for key, own in network.state_dict().items()}


def _entailment_class(config: Any) -> int:
    for name, number in config.label2id.items():
        if name.lower().startswith("entail"):
            return number
    raise ValueError(f"its classes are {[*config.label2id]}, and none is entailment")


def _narrow_relative_positions(network: Any, length: int) -> None:
    """DeBERTa scores each piece against 512 distances. Keeping only those that can occur gives
    the same result in half the time."""
    if network.config.model_type != "deberta-v2" or not network.deberta.encoder.relative_attention:
        return
    encoder = network.deberta.encoder
    middle = encoder.rel_embeddings.num_embeddings // 2
    reach = min(length, middle)
    every = type(encoder).get_rel_embedding
    encoder.get_rel_embedding = lambda: every(encoder)[middle - reach : middle + reach]
    for layer in encoder.layer:
        layer.attention.self.pos_ebd_size = reach


def _transformers() -> Any:
    try:
        import transformers
    except ImportError as error:
        raise missing_extra("Describing relations in words", "transformers", error) from error
    return transformers
