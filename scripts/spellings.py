"""List the frequent words of running text, each as it is usually capitalised."""

import gzip
from collections import Counter
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from spacy_docrel.formats.files.opening import replacing

from .command import run
from .number_words import number_words, text_files

_N_WORDS = 100_000


def main(
    texts: Annotated[list[Path], typer.Argument(help="Files with a paragraph on each line.")],
    output: Annotated[Path, typer.Option("--output", "-o")],
) -> None:
    distinct, words, lengths = number_words(text_files(texts))
    # The first word of a sentence has a capital whatever it is.
    inner = np.delete(words, np.cumsum(lengths) - lengths)
    counts = np.bincount(inner, minlength=len(distinct))
    totals: Counter[str] = Counter()
    usual: dict[str, str] = {}
    for number in np.argsort(-counts, kind="stable").tolist():
        if (word := distinct[number])[0].isalpha():
            totals[word.lower()] += int(counts[number])
            usual.setdefault(word.lower(), word)
    lines = "\n".join(usual[key] for key, _ in totals.most_common(_N_WORDS))
    with replacing(output) as draft:
        draft.write_bytes(gzip.compress(lines.encode(), mtime=0))


if __name__ == "__main__":
    run(main)
