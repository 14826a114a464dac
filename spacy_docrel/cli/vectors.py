from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Annotated

import torch
import typer

from ..errors import DocRelError
from ..formats.files.opening import DEFAULT_ENCODING, format_suffix, open_text, replacing
from ..vectors import VectorTable
from ..vectors.training import train_vectors
from ..vectors.word2vec import write_word2vec
from . import options
from .common import progress, protect_inputs


def vectors(
    texts: Annotated[list[Path], typer.Argument(help="Text files, or folders of .txt files.")],
    output: options.Output,
    width: Annotated[int, typer.Option(min=2, help="Dimensions of a vector.")] = 128,
    max_words: Annotated[int, typer.Option(min=2, help="Keep the most frequent words.")] = 60_000,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the text.")] = 8,
    threads: Annotated[int, typer.Option(min=1, help="More than a few gain little.")] = 1,
    seed: int = 0,
    encoding: options.Encoding = DEFAULT_ENCODING,
) -> None:
    """Train word vectors on your own text, and write them as .npz (compact), .bin or .vec."""
    protect_inputs(texts, output)
    if output.suffix not in (".npz", ".bin", ".vec"):
        raise DocRelError(f"{output}: end the name in .npz (compact), or .bin or .vec (word2vec).")
    torch.set_num_threads(threads)
    with progress(None, "epochs", total=epochs) as bar:
        words, trained = train_vectors(
            progress(_lines(texts, encoding), "lines"),
            width=width,
            max_words=max_words,
            epochs=epochs,
            seed=seed,
            on_epoch=bar.update,
        )
    with replacing(output) as draft:
        if output.suffix == ".npz":
            VectorTable.from_floats(zip(words, count()), trained).save(draft)
        else:
            write_word2vec(words, trained, draft)
    typer.echo(f"Wrote {len(trained):,} vectors to {output}.", err=True)


def _lines(paths: list[Path], encoding: str) -> Iterator[str]:
    for path in paths:
        inside = (file for file in path.rglob("*") if format_suffix(file) == ".txt")
        for file in sorted(inside) if path.is_dir() else [path]:
            with open_text(file, encoding) as lines:
                yield from lines
