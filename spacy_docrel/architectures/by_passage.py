"""Running a model on the passages of long documents, each as if it were a document."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from ..features.batching import Batch, Output, group_by_size, sizes_to_score
from ..features.instances import Instance

Forward = Callable[[Batch, bool], tuple[Output, Callable]]
_NO_OWNER = -1
# The logit of a pair that meets only in a bridge, and too far apart for that to decide it.
_UNDECIDED = -30.0


class _Part(NamedTuple):
    instance: Instance
    pair_rows: np.ndarray  # of its pairs, among those of the whole batch
    first_mention: int


def predict_by_passage(forward: Forward, batch: Batch) -> Output:
    """A pair gets its best score in any passage, and the evidence for its best label."""
    groups = _in_groups(list(_parts(batch)))
    outputs = [forward(_batch_of(group, batch), False)[0] for group in groups]
    logits, owner = np.concatenate([output.logits for output in outputs]), _owners(groups)
    evidence = np.concatenate(
        [_mention_numbers(group)[o.evidence] for group, o in zip(groups, outputs, strict=True)]
    )
    best = _best(logits, owner, batch)
    order = np.lexsort((-logits.max(axis=1), owner))
    # A pair that no passage decides gets any evidence, and is never returned with it.
    firsts = np.searchsorted(owner[order], np.arange(len(best))).clip(max=len(order) - 1)
    return Output(best, evidence[order[firsts]])


def train_by_passage(forward: Forward, batch: Batch, *, in_groups: bool) -> tuple[Output, Callable]:
    """Only a pair's best passage learns. `in_groups` bounds the memory; a listener cannot have
    that, since it takes a training batch only whole."""
    parts = list(_parts(batch))
    groups = (_in_groups(parts) or [parts[:1]]) if in_groups else [parts]
    *earlier, last = (_batch_of(group, batch, number) for number, group in enumerate(groups))
    runs = [*(_run_again_to_learn(forward, part) for part in earlier), forward(last, True)]
    logits, owner = np.concatenate([output.logits for output, _ in runs]), _owners(groups)
    best = _best(logits, owner, batch)

    def backprop(d_best: np.ndarray) -> None:
        ends = np.cumsum([len(output.logits) for output, _ in runs])
        is_best = (logits == best[owner]) & (owner != _NO_OWNER)[:, None]
        gradients = np.split(d_best[owner] * is_best, ends[:-1])
        for (_, backprop_group), gradient in zip(runs, gradients, strict=True):
            backprop_group(gradient)

    return Output(best, None), backprop


def _run_again_to_learn(forward: Forward, batch: Batch) -> tuple[Output, Callable]:
    """Keep nothing for the backward pass, which runs forwards again with the same dropout."""
    seed = int(torch.randint(2**62, ()))

    def run() -> tuple[Output, Callable]:
        device = batch.layout.pairs.device
        with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
            torch.manual_seed(seed)
            return forward(batch, True)

    return run()[0], lambda d_logits: run()[1](d_logits)


def _in_groups(parts: list[_Part]) -> list[list[_Part]]:
    sizes = sizes_to_score(part.instance for part in parts)
    return [[parts[position] for position in positions] for positions in group_by_size(sizes)]


def _batch_of(parts: list[_Part], whole: Batch, number: int = 0) -> Batch:
    return replace(whole, instances=[part.instance for part in parts], part=number)


def _owners(groups: list[list[_Part]]) -> np.ndarray:
    return np.concatenate([part.pair_rows for group in groups for part in group])


def _best(logits: np.ndarray, owner: np.ndarray, batch: Batch) -> np.ndarray:
    n_pairs = sum(len(instance.pairs) for instance in batch.instances)
    best = np.full((n_pairs, batch.n_labels), -np.inf, dtype=logits.dtype)
    decides = owner != _NO_OWNER
    np.maximum.at(best, owner[decides], logits[decides])
    return np.where(np.isneginf(best), _UNDECIDED, best)


def _parts(batch: Batch) -> Iterator[_Part]:
    first_pair = first_mention = 0
    for instance in batch.instances:
        closest = np.full(len(instance.pairs), np.inf)
        for passage in instance.passages:
            part, entities, mention = instance.excerpt(passage.first, passage.end)
            pairs = np.indices((len(entities),) * 2).reshape(2, -1).T
            rows = instance.pair_rows(entities[pairs])
            wanted, distances = rows >= 0, _sentences_apart(part).ravel()
            owners = first_pair + rows[wanted]
            if passage.is_bridge:
                # A few sentences make a poor document, so they decide only the near pairs that come
                # closer in them than in any passage. The others are there as rivals.
                own = distances[wanted]
                owners[(own > passage.reach) | (own >= closest[rows[wanted]])] = _NO_OWNER
            else:
                np.minimum.at(closest, rows[wanted], distances[wanted])
            part = replace(part, pairs=pairs[wanted], is_excerpt=len(instance.passages) > 1)
            yield _Part(part, owners, first_mention + mention)
        first_pair += len(instance.pairs)
        first_mention += len(instance.mention_entity)


def _sentences_apart(part: Instance) -> np.ndarray:
    """Return `(n_entities, n_entities)`: the sentences between their closest mentions."""
    entity, sentence = part.mention_entity, part.mention_sentence
    apart = np.full((len(part.entities),) * 2, np.inf)
    np.minimum.at(apart, (entity[:, None], entity), np.abs(sentence[:, None] - sentence) * 1.0)
    return apart


def _mention_numbers(parts: list[_Part]) -> np.ndarray:
    return np.concatenate(
        [part.first_mention + np.arange(len(part.instance.mention_entity)) for part in parts]
    )
