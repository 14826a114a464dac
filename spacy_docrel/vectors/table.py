"""Word vectors in the compact form that the encoder uses, from any common source."""

import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count
from pathlib import Path

import numpy as np
import spacy
from thinc.api import get_current_ops

from ..document.words import word_keys
from ..errors import DocRelError
from .word2vec import read_word2vec

_BUNDLED = {"biomedical": Path(__file__).parent.parent / "data" / "biomedical.npz"}


@dataclass(frozen=True)
class VectorTable:
    """The encoder ignores a vector's length, so one byte a dimension is enough."""

    words: list[str]
    directions: np.ndarray  # (n_words, width) int8

    @classmethod
    def empty(cls) -> "VectorTable":
        return cls([], np.zeros((0, 0), dtype=np.int8))

    @classmethod
    def from_floats(
        cls, rows_by_word: Iterable[tuple[str, int]], vectors: np.ndarray
    ) -> "VectorTable":
        """Keep the first spelling of each word. Phrases are left out: nothing looks them up."""
        rows: dict[str, int] = {}
        for word, row in rows_by_word:
            if len(keys := word_keys(word)) == 1:
                rows.setdefault(keys[0], row)
        kept = vectors[list(rows.values())]
        # What all words have in common says nothing about any of them.
        kept = kept - kept.mean(axis=0)
        peak = np.abs(kept).max(axis=1, keepdims=True).clip(min=1e-12)
        return cls(list(rows), np.rint(127 * kept / peak).astype(np.int8))

    @property
    def width(self) -> int:
        return self.directions.shape[1]

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def save(self, path: Path) -> None:
        words = np.frombuffer("\n".join(self.words).encode(), dtype=np.uint8)
        np.savez_compressed(path, words=words, directions=self.directions)


def load_vectors(source: str) -> VectorTable:
    """Load a bundled table, a `.npz` or word2vec file, or a spaCy pipeline's vectors."""
    if source in _BUNDLED:
        return _bundled(source)
    path = Path(source)
    if path.is_dir() or spacy.util.is_package(source):
        return _from_pipeline(source)
    if not path.is_file():
        raise DocRelError(
            f"There are no vectors at {source!r}. Give a file, a spaCy pipeline, "
            f"or one of: {', '.join(_BUNDLED)}."
        )
    try:
        return _from_npz(path) if path.suffix == ".npz" else _from_word2vec(path)
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise DocRelError(
            f"{path}: cannot read these vectors ({error}). Expected a .npz from `docrel vectors`, "
            "or word2vec format with its header line: binary if named .bin, else UTF-8 text."
        ) from error


@cache
def _bundled(name: str) -> VectorTable:
    return _from_npz(_BUNDLED[name])


def _from_npz(path: Path) -> VectorTable:
    with np.load(path, allow_pickle=False) as arrays:
        return VectorTable(arrays["words"].tobytes().decode().split("\n"), arrays["directions"])


def _from_word2vec(path: Path) -> VectorTable:
    words, vectors = read_word2vec(path)
    return VectorTable.from_floats(zip(words, count()), vectors)


def _from_pipeline(name: str) -> VectorTable:
    vocab = spacy.load(name).vocab
    if not vocab.vectors.key2row:
        raise DocRelError(
            f"The pipeline {name!r} has no table of word vectors. Choose one that has."
        )
    rows = sorted(vocab.vectors.key2row.items(), key=lambda item: item[1])
    data = np.asarray(get_current_ops().to_numpy(vocab.vectors.data))
    return VectorTable.from_floats(((vocab.strings[key], row) for key, row in rows), data)
