"""A Hugging Face model that says whether one text entails another."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from ..nn.encoders.deberta import is_deberta_v3, run_layers
from . import hub

# A premise and a hypothesis.
Question = tuple[str, str]

_KIND = "AutoModelForSequenceClassification"
_PIECES_PER_BATCH, _MAX_PIECES = 1_500, 512


class EntailmentReader(nn.Module):
    def __init__(self, *, config: str, tokenizer: str, has_types: bool) -> None:
        super().__init__()
        self.network = hub.build_network(_KIND, config)
        self.network.get_input_embeddings().requires_grad_(False)
        self.tokenizer, self.has_types = hub.build_tokenizer(tokenizer), has_types
        settings = self.network.config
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
        logits = self._classify(inputs).float()
        is_other = torch.arange(logits.shape[1], device=logits.device) != self.entails
        return logits[:, self.entails] - logits[:, is_other].logsumexp(1)

    def _classify(self, inputs: dict[str, Tensor]) -> Tensor:
        network = self.network
        if not is_deberta_v3(network.config):
            return network(**inputs).logits
        pieces = network.deberta.embeddings(inputs["input_ids"], inputs.get("token_type_ids"))
        is_real = inputs["attention_mask"].bool()
        first = run_layers(network.deberta.encoder, pieces, is_real, only_first=True)
        return network.classifier(network.pooler(first))


def download(name: str) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """Return the settings and the weights for a reader, from the hub or from a folder."""
    return hub.download(name, _KIND, "one for natural language inference", _entailment_class)


def _entailment_class(config: Any) -> int:
    for name, number in config.label2id.items():
        if name.lower().startswith("entail"):
            return number
    raise ValueError(f"its classes are {[*config.label2id]}, and none is entailment")
