"""Compact containers, and the saving of dataclasses as plain values."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, is_dataclass
from itertools import chain
from math import prod
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np


@dataclass
class Ragged:
    """Rows of natural numbers that differ in length."""

    values: np.ndarray
    lengths: np.ndarray

    def __post_init__(self) -> None:
        # Lengths compress far better than offsets, so they are what is saved.
        self._offsets = np.zeros(len(self.lengths) + 1, np.int32)
        np.cumsum(self.lengths, dtype=np.int32, out=self._offsets[1:])

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> "Ragged":
        lengths = np.fromiter(map(len, rows), np.int32, len(rows))
        return cls(_narrowed(np.fromiter(chain.from_iterable(rows), np.int32)), _narrowed(lengths))

    @classmethod
    def of_strings(cls, strings: Iterable[str]) -> "Ragged":
        return cls.of([string.encode() for string in strings])

    def __getitem__(self, row: int) -> np.ndarray:
        return self.values[self._offsets.item(row) : self._offsets.item(row + 1)]

    def string(self, row: int) -> str:
        return self[row].tobytes().decode()

    def inverted(self, n_values: int) -> "Ragged":
        """Return for each value the rows that have it, in ascending order."""
        rows = np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths)
        lengths = np.bincount(self.values, minlength=n_values)
        return Ragged(_narrowed(rows[np.argsort(self.values, kind="stable")]), _narrowed(lengths))


def to_plain(value: Any) -> Any:
    """Turn nested dataclasses and arrays into values that msgpack can write."""
    if is_dataclass(value):
        return {field.name: to_plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, dict):
        return {key: to_plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        return [value.dtype.str, value.shape, zlib.compress(value.tobytes())]
    return value


def from_plain(kind: Any, plain: Any) -> Any:
    """Undo `to_plain`. The classes come from type annotations, never from the data."""
    if isinstance(kind, type) and is_dataclass(kind):
        kinds = get_type_hints(kind)
        return kind(**{name: from_plain(kinds[name], item) for name, item in plain.items()})
    if get_origin(kind) is dict and is_dataclass(item_kind := get_args(kind)[1]):
        return {key: from_plain(item_kind, item) for key, item in plain.items()}
    if kind is np.ndarray:
        dtype, shape, content = plain
        size = prod(shape) * np.dtype(dtype).itemsize
        return np.frombuffer(zlib.decompress(content, bufsize=size), dtype).reshape(shape)
    return plain


def _narrowed(values: np.ndarray) -> np.ndarray:
    return values.astype(np.min_scalar_type(values.max(initial=0)))
