"""The file formats of word2vec: a header with the sizes, and then each word with its numbers."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
import smart_open


def read_word2vec(path: Path) -> tuple[list[str], np.ndarray]:
    """Raise a `ValueError` if the file is not what its name and its header say."""
    read_entry = _binary_entry if ".bin" in path.suffixes else _text_entry
    with smart_open.open(path.resolve(), "rb") as file:
        n_words, width = map(int, file.readline(100).removeprefix(b"\xef\xbb\xbf").split())
        entries = [read_entry(file, width) for _ in range(n_words)]
    if not entries or any(len(vector) != width for _, vector in entries):
        raise ValueError(f"it lacks some of its {n_words:,} vectors of {width} numbers")
    return [word.decode() for word, _ in entries], np.stack([vector for _, vector in entries])


def write_word2vec(words: Sequence[str], vectors: np.ndarray, path: Path) -> None:
    with path.open("wb") as file:
        file.write(b"%d %d\n" % vectors.shape)
        for word, vector in zip(words, vectors.astype("<f4"), strict=True):
            numbers = vector.tobytes() if path.suffix == ".bin" else _as_text(vector)
            file.write(b"%s %s\n" % (word.encode(), numbers))


def _as_text(vector: np.ndarray) -> bytes:
    return " ".join(map(str, vector)).encode()


def _text_entry(file: BinaryIO, width: int) -> tuple[bytes, np.ndarray]:
    if not (line := file.readline()):
        raise ValueError("it ends too soon")
    word, *numbers = line.rstrip().rsplit(b" ", width)
    return word, np.array(numbers, dtype=np.float32)


def _binary_entry(file: BinaryIO, width: int) -> tuple[bytes, np.ndarray]:
    word = bytearray()
    while (letter := file.read(1)) != b" ":
        if not letter:
            raise ValueError("it ends too soon")
        word += letter
    return bytes(word).lstrip(b"\n"), np.frombuffer(file.read(4 * width), "<f4")
