"""The words of a batch as a transformer's pieces, in windows that fit its length limit."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from .instances import Instance


class Pieces(NamedTuple):
    """The windows stand one after the other, each between its special pieces."""

    ids: np.ndarray  # (n_pieces,)
    lengths: np.ndarray  # (n_windows,)
    piece_word: np.ndarray  # (n_pieces,) numbered through the batch, or -1 for a special piece
    word_pieces: np.ndarray  # (n_words, 2) the first and the last


def cut_into_pieces(instances: Sequence[Instance], tokenizer: Any, max_pieces: int) -> Pieces:
    """`tokenizer` is one of the `tokenizers` library, which neither pads nor truncates."""
    opening, closing = _special_pieces(tokenizer)
    instances = [own for own in instances if own.words]
    spaced = [own.spaced_words for own in instances]
    encodings = tokenizer.encode_batch([*map("".join, spaced)], add_special_tokens=False)
    ids: list[int] = []
    piece_word: list[Any] = []
    lengths, word_pieces, n_words = [], [], 0
    for instance, words, encoding in zip(instances, spaced, encodings, strict=True):
        word_of, own = _align(instance.words, words, encoding.offsets)
        own_ids, places = encoding.ids or closing[:1], np.empty(len(word_of), dtype=np.int64)
        cuts = own[instance.sentence_starts[:-1].clip(max=len(own) - 1), 0]
        for start, end in _windows(cuts, len(own_ids), max_pieces - len(opening) - len(closing)):
            places[start:end] = len(ids) + len(opening) + np.arange(end - start)
            ids += [*opening, *own_ids[start:end], *closing]
            piece_word += [[-1] * len(opening), n_words + word_of[start:end], [-1] * len(closing)]
            lengths.append(len(opening) + end - start + len(closing))
        word_pieces.append(places[own])
        n_words += len(words)
    columns = ids, lengths, np.concatenate(piece_word), np.concatenate(word_pieces)
    return Pieces(*(np.asarray(column, dtype=np.int64) for column in columns))


def _align(
    words: Sequence[str], spaced: Sequence[str], offsets: Sequence[tuple[int, int]]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the word of each piece, and the first and last piece of each word. A word that the
    tokenizer drops gets a neighbour's piece."""
    lengths = np.fromiter(map(len, spaced), np.int64, len(spaced))
    starts = lengths.cumsum() - lengths
    piece_ends = np.array([end for _, end in offsets] or [0])
    own = piece_ends.searchsorted([starts + 1, starts + [*map(len, words)]]).T
    return (starts.searchsorted(piece_ends) - 1).clip(min=0), own.clip(max=len(piece_ends) - 1)


def _windows(cuts: np.ndarray, n_pieces: int, budget: int) -> Iterator[tuple[int, int]]:
    """Fill each window with whole sentences, unless one alone is too long."""
    start = 0
    while n_pieces - start > budget:
        cut = int(cuts[cuts.searchsorted(start + budget, "right") - 1])
        yield start, (start := cut if cut > start else start + budget)
    yield start, n_pieces


def _special_pieces(tokenizer: Any) -> tuple[list[int], list[int]]:
    encoding = tokenizer.encode("a")
    inside = [n for n, is_special in enumerate(encoding.special_tokens_mask) if not is_special]
    return encoding.ids[: inside[0]], encoding.ids[inside[-1] + 1 :]
