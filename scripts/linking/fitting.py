"""Fitting a ranker."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from spacy_docrel.linking.lexicon import Origin
from spacy_docrel.linking.ranker import Ranker

_WIDTH = 48
_BATCH_SIZE = 128
_DECAY = 0.8
_WEIGHTS = {Origin.RELATION_CORPUS: 1.0, Origin.ENTITY_CORPUS: 0.5, Origin.MACHINE: 0.2}
_IMPOSSIBLE = -1e4


class Example(NamedTuple):
    """The candidates for one name. If none is right, the ranker should choose none."""

    features: np.ndarray  # (n_candidates, n_features)
    is_right: list[bool]
    origin: Origin


def fit_ranker(examples: Sequence[Example], steps: int) -> Ranker:
    """Maximise the summed probability of each example's right candidates."""
    features = torch.from_numpy(np.concatenate([example.features for example in examples]))
    mean, spread = features.mean(0), features.std(0, correction=0) + 0.1
    features = (features - mean) / spread
    is_right = torch.tensor([right for example in examples for right in example.is_right])
    sizes = torch.tensor([len(example.is_right) for example in examples])
    starts = sizes.cumsum(0) - sizes
    weights = torch.tensor([_WEIGHTS[example.origin] for example in examples])
    # Other corpora follow other conventions. An input that tells them apart absorbs the
    # difference, and is dropped afterwards.
    others = (Origin.ENTITY_CORPUS, Origin.MACHINE)
    marks = torch.tensor([[example.origin == origin for origin in others] for example in examples])
    features = torch.cat([features, marks.repeat_interleave(sizes, dim=0)], dim=1)

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        hidden = torch.nn.Linear(features.shape[1], _WIDTH)
        output = torch.nn.Linear(_WIDTH, 1, bias=False)
        network = torch.nn.Sequential(hidden, torch.nn.ReLU(), output)
        optimizer = torch.optim.AdamW(network.parameters(), lr=0.01, weight_decay=_DECAY)
        schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, steps)
        for batch in torch.multinomial(weights, steps * _BATCH_SIZE, True).split(_BATCH_SIZE):
            places = torch.arange(int(sizes[batch].max()))
            is_real = places < sizes[batch, None]
            rows = (starts[batch, None] + places)[is_real]
            scores = torch.full(is_real.shape, _IMPOSSIBLE)
            scores[is_real] = network(features[rows])[:, 0]
            right = torch.zeros_like(is_real).masked_scatter(is_real, is_right[rows])
            optimizer.zero_grad()
            _loss(scores, right).backward()
            optimizer.step()
            schedule.step()

    # The scaling of the features becomes part of the first layer.
    weight = (hidden.weight[:, : len(spread)] / spread).detach()
    bias = hidden.bias.detach() - weight @ mean
    return Ranker(weight.T.numpy().copy(), bias.numpy(), output.weight[0].detach().numpy())


def _loss(scores: torch.Tensor, is_right: torch.Tensor) -> torch.Tensor:
    scores = torch.nn.functional.pad(scores, (0, 1))
    is_right = torch.cat([is_right, ~is_right.any(1, keepdim=True)], dim=1)
    return (scores.logsumexp(1) - scores.masked_fill(~is_right, _IMPOSSIBLE).logsumexp(1)).mean()
