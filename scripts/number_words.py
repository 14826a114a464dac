"""Running text as numbered words and sentence lengths, which pretraining reads."""

from array import array
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

from spacy_docrel.document.plain_text import PlainText
from spacy_docrel.document.sentences import sentence_starts
from spacy_docrel.document.words import split_words
from spacy_docrel.formats.files.opening import DEFAULT_ENCODING, open_text

# Shorter ones are mostly headings, and longer ones tables.
_SENTENCE_LENGTHS = range(4, 101)


def text_files(paths: Iterable[Path]) -> list[Path]:
    """Return the files, and those in the folders, in a fixed order."""
    return sorted(file for path in paths for file in (path.iterdir() if path.is_dir() else [path]))


def number_words(paths: Iterable[Path]) -> tuple[list[str], array, array]:
    """Return the distinct words, which of them each word is, and the lengths of the sentences."""
    numbers: dict[str, int] = {}
    words, lengths = array("i"), array("B")
    for path in paths:
        with open_text(path, DEFAULT_ENCODING) as lines:
            for line in (PlainText(line).text for line in lines):
                for start, end in pairwise([0, *sentence_starts(line), len(line)]):
                    sentence = split_words(line[start:end])
                    if len(sentence) in _SENTENCE_LENGTHS:
                        words.extend([numbers.setdefault(word, len(numbers)) for word in sentence])
                        lengths.append(len(sentence))
    return list(numbers), words, lengths
