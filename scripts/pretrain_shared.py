"""Pretrain the shared encoder: have it guess each word from the words before and after it.

Each direction is a stack of its own here, since neither may see the word to guess.
"""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import torch
import typer
from torch import Tensor, nn
from torch.nn import functional

from spacy_docrel.nn.encoders.shared_encoder import STATE_GAIN
from spacy_docrel.nn.segments import starts_of
from spacy_docrel.vectors import VectorTable

from .command import run
from .optimizers import muon_and_adam
from .pretrain import NumberedText, WordGuesser, guessed_share, pretrain, save_weights

_WORDS_PER_BATCH = 4_000


class StackedWordGuesser(WordGuesser):
    def __init__(self, table: VectorTable, *, width: int) -> None:
        super().__init__(table, width=width)
        self.second = nn.ModuleList(nn.LSTM(width // 2, width // 2) for _ in range(2))

    def forward(self, features: Tensor, words: Tensor) -> Tensor:  # type: ignore[override]
        """`words` is `(length, n_sentences)`."""
        distinct, words, counts = words.unique(return_inverse=True, return_counts=True)
        embedded = self.embed(features[distinct]).bfloat16()
        forwards = self._read(0, functional.embedding(words[:-2], embedded))
        backwards = self._read(1, functional.embedding(words[2:].flip(0), embedded)).flip(0)
        inner = words[1:-1].flatten()
        guessed = (torch.rand(len(inner)) < guessed_share(counts[inner])).nonzero()[:, 0]
        around = torch.cat([forwards, backwards], dim=2).flatten(0, 1).index_select(0, guessed)
        return self.loss(STATE_GAIN * around, embedded, inner[guessed])

    def weights(self) -> dict[str, Tensor]:
        """Return the encoder's. Its second layer reads both directions, at first only its own."""
        weights = {key.replace("lstm.", "first."): own for key, own in super().weights().items()}
        for direction, lstm in enumerate(self.second):
            own = lstm.state_dict()
            half = own["weight_ih_l0"].shape[1]
            padding = half * direction, half * (1 - direction)
            own["weight_ih_l0"] = functional.pad(own["weight_ih_l0"], padding)
            weights |= {f"second.layers.0.{direction}.{key}": value for key, value in own.items()}
        return weights

    def _read(self, direction: int, words: Tensor) -> Tensor:
        layers: Any = self.lstm.layers
        states = layers[0][direction](words)[0]
        return states + self.second[direction](states)[0]


def _batches(words: Tensor, lengths: Tensor) -> Iterator[Tensor]:
    """Yield sentences of one length, without end."""
    starts = starts_of(lengths)
    while True:
        order = torch.randperm(len(lengths))
        batches = [
            batch
            for length in lengths.unique().tolist()
            for batch in order[lengths[order] == length].split(_WORDS_PER_BATCH // length)
            if 2 * len(batch) * length > _WORDS_PER_BATCH
        ]
        for number in torch.randperm(len(batches)).tolist():
            batch = batches[number]
            yield words[starts[batch] + torch.arange(int(lengths[batch[0]]))[:, None]]


def main(
    texts: Annotated[list[Path], typer.Argument(help="Files, or folders of them.")],
    output: Annotated[Path, typer.Option("--output", "-o")],
    width: int = 320,
    steps: int = 20_000,
) -> None:
    text = NumberedText.of(texts)
    torch.manual_seed(0)
    model = StackedWordGuesser(text.table, width=width)

    def losses() -> Iterator[Tensor]:
        for batch in islice(_batches(text.words, text.lengths), steps):
            with torch.autocast("cpu", torch.bfloat16):
                loss = model(text.features, batch)
            yield loss

    pretrain(model, losses(), muon_and_adam(model, weight_decay=0.02), 0.003, 50, steps)
    save_weights(model, text, output)


if __name__ == "__main__":
    run(main)
