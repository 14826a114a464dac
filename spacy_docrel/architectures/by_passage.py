"""Running a model on the passages of long documents, each as if it were a document."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..batching import Batch, Output, group_by_size
from ..instances import Instance

Forward = Callable[[Batch, bool], tuple[Output, Callable]]


class _Part(NamedTuple):
    instance: Instance
    pair_rows: np.ndarray  # of its pairs, among those of the whole batch
    first_mention: int


def forward_by_passage(forward: Forward, batch: Batch, is_train: bool) -> tuple[Output, Callable]:
    """A pair gets its best score in any passage, and the evidence for its best label."""
    parts = list(_parts(batch))
    # A listener takes a training batch only whole.
    groups = [range(len(parts))] if is_train else group_by_size([p.instance for p in parts])
    rows, outputs = [], []
    for positions in groups:
        chosen = [parts[position] for position in positions]
        output, backprop_parts = forward(
            replace(batch, instances=[part.instance for part in chosen]), is_train
        )
        rows += [part.pair_rows for part in chosen]
        if output.evidence is not None:
            output = output._replace(evidence=_mention_numbers(chosen)[output.evidence])
        outputs.append(output)
    owner, logits = np.concatenate(rows), np.concatenate([output.logits for output in outputs])
    n_pairs = sum(len(instance.pairs) for instance in batch.instances)
    best = np.full((n_pairs, batch.n_labels), -np.inf, dtype=logits.dtype)
    np.maximum.at(best, owner, logits)
    if is_train:
        return Output(best, None), lambda d: backprop_parts(d[owner] * (logits == best[owner]))
    order = np.lexsort((-logits.max(axis=1), owner))
    winners = order[np.searchsorted(owner[order], np.arange(n_pairs))]
    return Output(best, np.concatenate([o.evidence for o in outputs])[winners]), backprop_parts


def _parts(batch: Batch) -> Iterator[_Part]:
    first_pair = first_mention = 0
    for instance in batch.instances:
        is_scored = np.zeros(len(instance.pairs), dtype=bool)
        for passage in instance.passages:
            part, entities, mention = instance.excerpt(passage.first, passage.end)
            pairs = np.indices((len(entities),) * 2).reshape(2, -1).T
            rows = instance.pair_rows(entities[pairs])
            wanted = rows >= 0
            if passage.is_bridge:
                # A few sentences make a poor document, so they decide only what no passage did.
                wanted[wanted] = ~is_scored[rows[wanted]]
            else:
                is_scored[rows[wanted]] = True
            part = replace(part, pairs=pairs[wanted], is_excerpt=len(instance.passages) > 1)
            yield _Part(part, first_pair + rows[wanted], first_mention + mention)
        first_pair += len(instance.pairs)
        first_mention += len(instance.mention_entity)


def _mention_numbers(parts: list[_Part]) -> np.ndarray:
    return np.concatenate(
        [part.first_mention + np.arange(len(part.instance.mention_entity)) for part in parts]
    )
