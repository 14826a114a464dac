"""Pretrain the encoder: have it guess each word from the words before and after it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import safetensors.torch
import torch
import typer
from torch import Tensor, nn
from torch.nn import functional

from spacy_docrel.architectures.pretrained import VECTORS
from spacy_docrel.architectures.word_inputs import spelling_hashes, word_features
from spacy_docrel.formats.files.opening import replacing
from spacy_docrel.nn.encoders.context_encoder import STATE_GAIN, Lexicon
from spacy_docrel.nn.lstm import BiLSTM
from spacy_docrel.nn.segments import starts_of
from spacy_docrel.vectors import VectorTable, load_vectors

from .command import run
from .number_words import number_words, text_files

_WORDS_PER_BATCH = 3_000
_LEARN_RATE = 0.004
_WARMUP_STEPS = 200
# Without their vectors, some words teach the spelling embeddings to stand in for one.
_SPELLED_SHARE = 0.05
# A word that a batch has more often than this is guessed in only some of its places.
_FREQUENT = 4
_ANSWER_WIDTH = 128
_SAMPLED_WORDS = 100_000


class NumberedText(NamedTuple):
    table: VectorTable
    features: Tensor  # of the distinct words
    words: Tensor
    lengths: Tensor  # of the sentences

    @classmethod
    def of(cls, paths: Sequence[Path]) -> "NumberedText":
        table = load_vectors(VECTORS)
        distinct, *numbers = number_words(text_files(paths))
        words, lengths = (torch.tensor(np.array(values, dtype=np.int64)) for values in numbers)
        features = torch.tensor(word_features(distinct, table.rows, spelling_hashes))
        return cls(table, features, words, lengths)


def guessed_share(counts: Tensor) -> Tensor:
    return (_FREQUENT / counts).sqrt()


class WordGuesser(nn.Module):
    def __init__(self, table: VectorTable, *, width: int) -> None:
        super().__init__()
        self.lexicon = Lexicon(n_vectors=len(table.words), vector_width=table.width, width=width)
        self.lexicon.vectors[:-1] = torch.tensor(table.directions)
        self.lstm = BiLSTM(input_width=width, width=width)
        self.guess = nn.Sequential(
            nn.Linear(width, width), nn.GELU(), nn.Linear(width, _ANSWER_WIDTH)
        )
        self.answers = nn.Linear(width, _ANSWER_WIDTH)

    def forward(self, features: Tensor, words: Tensor, lengths: Tensor) -> Tensor:
        distinct, words, counts = words.unique(return_inverse=True, return_counts=True)
        embedded = self.embed(features[distinct])
        forwards, backwards = self.lstm(embedded.index_select(0, words), lengths).chunk(2, dim=1)
        is_guessed = torch.rand(len(words)) < guessed_share(counts[words])
        starts = starts_of(lengths)
        is_guessed[starts] = is_guessed[starts + lengths - 1] = False
        guessed = is_guessed.nonzero()[:, 0]
        around = [forwards.index_select(0, guessed - 1), backwards.index_select(0, guessed + 1)]
        return self.loss(STATE_GAIN * torch.cat(around, dim=1), embedded, words[guessed])

    def embed(self, features: Tensor) -> Tensor:
        rows = features[:, 0].masked_fill(torch.rand(len(features)) < _SPELLED_SHARE, -1)
        return self.lexicon(rows, features[:, 1:])

    def loss(self, contexts: Tensor, embedded: Tensor, answers: Tensor) -> Tensor:
        """The choice is among the batch's own words, which keeps it cheap."""
        logits = self.guess(contexts) @ (0.2 * self.answers(embedded)).T
        return functional.cross_entropy(logits, answers)

    def weights(self) -> dict[str, Tensor]:
        return {k: own for k, own in self.state_dict().items() if k.startswith(("lexicon", "lstm"))}

    @torch.no_grad()
    def standardise(self, features: Tensor) -> None:
        """Give the embeddings of these words unit variance, and change the LSTM to match.

        Pretraining leaves all words nearly alike, and dropout would drown out what differs.
        """
        embedded = self.lexicon(features[:, 0], features[:, 1:])
        self.lexicon.spread, self.lexicon.mean = spread, mean = torch.std_mean(embedded, dim=0)
        for lstm in (module for module in self.lstm.modules() if isinstance(module, nn.LSTM)):
            weights = lstm.get_parameter("weight_ih_l0")
            lstm.get_parameter("bias_ih_l0").add_(weights @ mean)
            weights.mul_(spread)


def _batches(words: Tensor, lengths: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """Yield the words and lengths of sentences that are about equally long, without end."""
    starts, steps = starts_of(lengths), torch.arange(int(lengths.max()))
    while True:
        order = (lengths + 4 * torch.rand(len(lengths))).argsort()
        sizes = torch.bincount(lengths[order].cumsum(0) // _WORDS_PER_BATCH)
        batches = order.split(sizes[sizes > 0].tolist())
        for number in torch.randperm(len(batches)).tolist():
            batch = batches[number]
            yield words[(starts[batch, None] + steps)[steps < lengths[batch, None]]], lengths[batch]


def pretrain(
    model: nn.Module,
    losses: Iterable[Tensor],
    optimizers: Sequence[torch.optim.Optimizer],
    learn_rate: float,
    warmup_steps: int,
    steps: int,
) -> None:
    recent = []
    for step, loss in enumerate(losses, start=1):
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        share = min(step / warmup_steps, 1, 2 * (1 - step / steps))
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = learn_rate * share
            optimizer.step()
            optimizer.zero_grad()
        recent.append(loss.item())
        if step % 250 == 0 or step == steps:
            print(f"Step {step:,}: loss {np.mean(recent[-250:]):.3f}", flush=True)


def save_weights(model: WordGuesser, text: NumberedText, output: Path) -> None:
    model.standardise(text.features[text.words[:: len(text.words) // _SAMPLED_WORDS + 1]])
    weights = {name: own.half() for name, own in model.weights().items() if own.is_floating_point()}
    with replacing(output) as draft:
        safetensors.torch.save_file(weights, draft)


def main(
    texts: Annotated[list[Path], typer.Argument(help="Files with a paragraph on each line.")],
    output: Annotated[Path, typer.Option("--output", "-o")],
    width: int = 256,
    steps: int = 9_000,
) -> None:
    text = NumberedText.of(texts)
    torch.manual_seed(0)
    model = WordGuesser(text.table, width=width)
    adam = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    batches = islice(_batches(text.words, text.lengths), steps)
    losses = (model(text.features, *batch) for batch in batches)
    pretrain(model, losses, [adam], _LEARN_RATE, _WARMUP_STEPS, steps)
    save_weights(model, text, output)


if __name__ == "__main__":
    run(main)
