"""The arguments and options that commands share."""

import codecs
from pathlib import Path
from typing import Annotated

import typer

from ..document import entities
from ..evaluation.matching import Matching
from ..formats.registry import READERS, WRITERS


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)  # some codecs, such as zlib, are not for text
        return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name
    except LookupError:
        raise typer.BadParameter(f"{name!r} is not an encoding. Try cp1252 or utf-16.") from None


Model = Annotated[
    str, typer.Argument(help="biomed, cdr, wetlab, a .yml description, or a pipeline of your own.")
]
Inputs = Annotated[
    list[Path], typer.Argument(help="Files, folders, or - for standard input.", metavar="INPUT...")
]
Output = Annotated[
    Path, typer.Option("--output", "-o", help="Where to write, or - for standard output.")
]
From = Annotated[str | None, typer.Option("--from", help=f"Input format: {', '.join(READERS)}.")]
To = Annotated[str | None, typer.Option("--to", help=f"Output format: {', '.join(WRITERS)}.")]
Encoding = Annotated[str, typer.Option(callback=_known_encoding, help="The input's encoding.")]
Threshold = Annotated[
    float | None, typer.Option(min=0, max=1, help="The lowest score to keep, if not the model's.")
]
GpuId = Annotated[int, typer.Option("--gpu-id", "-g", help="The GPU to use, or -1 for the CPU.")]
Layers = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME[:FEATURE]", help="A layer of INCEpTION or WebAnno; may be repeated."
    ),
]
TextColumns = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="The column or key that has the text; may be repeated."),
]
IdColumn = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column or key that has the document's ID.")
]
LabelMap = Annotated[
    list[str] | None,
    typer.Option(metavar="OLD=NEW", help="The model's name for an entity label; may be repeated."),
]
Match = Annotated[
    Matching | None,
    typer.Option("--match", help="How to compare entities, if not as the gold data suggests."),
]
Grouping = Annotated[
    entities.Grouping | None,
    typer.Option(help="What relations are between, if not what the data suggests."),
]
Symmetric = Annotated[
    list[str] | None,
    typer.Option(metavar="LABEL", help="A relation that has no direction; may be repeated."),
]
