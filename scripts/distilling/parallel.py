"""Preparing data on the spare cores, so that a GPU does not wait for it."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import loky
from torch.utils.data import DataLoader

_CHUNK = 200


def in_parallel[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], max_workers: int = 64
) -> Iterator[Result]:
    """As `map`. The workers are forked, so that they have all data without a copy."""
    n_workers = min(loky.cpu_count() - 2, max_workers, len(items) // 2)
    if n_workers < 1:
        return map(function, items)
    numbers: Any = range(len(items))
    loader = DataLoader(
        numbers,
        batch_size=None,
        num_workers=n_workers,
        # Tensors would otherwise each travel as a file of shared memory.
        collate_fn=lambda number: pickle.dumps(function(items[number])),  # type: ignore[call-overload]
        multiprocessing_context="fork",
    )
    return map(pickle.loads, loader)


def gathered[Item, Result](
    function: Callable[[Item], list[Result]], items: Sequence[Item]
) -> list[Result]:
    """Join the lists that the function makes of the items."""
    chunks = [items[start : start + _CHUNK] for start in range(0, len(items), _CHUNK)]
    parts = in_parallel(lambda chunk: [own for item in chunk for own in function(item)], chunks)
    return [own for part in parts for own in part]
