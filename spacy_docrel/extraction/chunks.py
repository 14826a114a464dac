"""Cutting a corpus into pieces of work, the same way on every run and on every machine."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..formats.files.folders import size_of
from ..formats.inputs import InputFile
from ..formats.record import Document
from ..formats.report import Report

# About 300 abstracts: a few seconds of work, which is all that a killed process loses.
CHUNK_CHARACTERS = 400_000
_CHUNK_DOCUMENTS = 2_000
_SHARD_BYTES = 2**22


class Chunk(NamedTuple):
    position: tuple[int, int]  # the shard, and the chunk within it
    ends_shard: bool
    name: str
    n_documents: int
    content: bytes  # packed; empty if an earlier run has saved its result


def shards_of(files: Iterable[InputFile]) -> list[list[InputFile]]:
    """Group the files into those that one process reads."""
    shards: list[list[InputFile]] = []
    size = _SHARD_BYTES
    for file in files:
        if size >= _SHARD_BYTES:
            shards.append([])
            size = 0
        shards[-1].append(file)
        size += size_of(file.path)
    return shards


def in_chunks(
    documents: Iterable[Document], report: Report, slowness: int = 1
) -> Iterator[tuple[list[Document], Report, bool]]:
    """Yield documents, what reading them reported, and whether they are the last. A huge one holds
    up no others. A model that is so many times slower than usual gets smaller chunks."""
    chunk: list[Document] = []
    size = 0
    for document in documents:
        length = len(document.text)
        if chunk and (
            size + length > CHUNK_CHARACTERS // slowness or len(chunk) >= _CHUNK_DOCUMENTS
        ):
            yield chunk, report.take(), False
            chunk, size = [], 0
        chunk.append(document)
        size += length
    yield chunk, report.take(), True
