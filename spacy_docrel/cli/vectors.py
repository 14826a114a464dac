import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from ..errors import DocRelError
from ..formats.files.opening import DEFAULT_ENCODING, format_suffix, open_text, replacing
from ..vectors import VectorTable
from . import options
from .common import progress, protect_inputs


def vectors(
    texts: Annotated[list[Path], typer.Argument(help="Text files, or folders of .txt files.")],
    output: options.Output,
    width: Annotated[int, typer.Option(min=2, help="Dimensions of a vector.")] = 128,
    max_words: Annotated[int, typer.Option(min=2, help="Keep the most frequent words.")] = 60_000,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the text.")] = 8,
    threads: Annotated[
        int, typer.Option(min=1, help="Only one thread repeats a result exactly.")
    ] = os.cpu_count() or 1,
    seed: int = 0,
    encoding: options.Encoding = DEFAULT_ENCODING,
) -> None:
    """Train word vectors on your own text, and write them as .npz (compact), .bin or .vec."""
    from ..vectors.training import train_vectors  # gensim is slow to import

    protect_inputs(texts, output)
    if output.suffix not in (".npz", ".bin", ".vec"):
        raise DocRelError(f"{output}: end the name in .npz (compact), or .bin or .vec (word2vec).")
    with progress(None, "epochs", total=epochs) as bar:
        trained = train_vectors(
            progress(_lines(texts, encoding), "lines"),
            width=width,
            max_words=max_words,
            epochs=epochs,
            threads=threads,
            seed=seed,
            on_epoch=bar.update,
        )
    with replacing(output) as draft:
        if output.suffix == ".npz":
            VectorTable.from_floats(trained.key_to_index.items(), trained.vectors).save(draft)
        else:
            trained.save_word2vec_format(str(draft), binary=output.suffix == ".bin")
    typer.echo(f"Wrote {len(trained):,} vectors to {output}.", err=True)


def _lines(paths: list[Path], encoding: str) -> Iterator[str]:
    for path in paths:
        inside = (file for file in path.rglob("*") if format_suffix(file) == ".txt")
        for file in sorted(inside) if path.is_dir() else [path]:
            with open_text(file, encoding) as lines:
                yield from lines
