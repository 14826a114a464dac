"""The rows of a Parquet file."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .opening import open_binary
from .source import Source

_BATCH_SIZE, _BUFFER_BYTES = 256, 2**20


def parquet_objects(source: Source) -> Iterator[tuple[str, dict[str, Any]]]:
    with _open(source) as table:
        # pandas saves the numbers of its rows too.
        columns = [own for own in table.schema_arrow.names if not own.startswith("__index_level_")]
        batches = table.iter_batches(_BATCH_SIZE, columns=columns, use_threads=False)
        for number, row in enumerate((row for own in batches for row in own.to_pylist()), 1):
            yield f"{source.path}, row {number}", row


def parquet_columns(source: Source) -> list[str]:
    with _open(source) as table:
        return table.schema_arrow.names


@contextmanager
def _open(source: Source) -> Iterator[Any]:
    from pyarrow import parquet  # slow to import

    with source.read_by_library("Parquet"), open_binary(source.path) as file:
        yield parquet.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
