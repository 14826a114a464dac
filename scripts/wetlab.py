"""Make the bundled `wetlab`: train its NER, and join that to a trained relation component."""

from pathlib import Path
from typing import Annotated, cast

import spacy
import typer
from spacy.language import Language
from spacy.pipeline import TrainablePipe

from spacy_docrel.pipeline.bundles import folder_of, save_bundle
from spacy_docrel.pipeline.loading import load_pipeline

from .command import run
from .corpora import find_corpus
from .subsets import without_copies
from .training import train_for


def main(
    relations: Annotated[str, typer.Argument(help="A pipeline trained on WLP-MSTG.")],
    steps: Annotated[int, typer.Option(help="Of the NER.")],
    output: Annotated[Path | None, typer.Option(help="If not into the package.")] = None,
    with_dev: Annotated[bool, typer.Option(help="Off, to score the result on dev.")] = True,
    gpu_id: int = -1,
) -> None:
    corpus, source = find_corpus("mstg"), load_pipeline(relations)
    dev, test = corpus.read("dev"), corpus.read("test")
    docs = without_copies(corpus.read("train") + (dev if with_dev else []), test)
    ner, _ = train_for(steps, "protocol_ner", {}, docs, dev, Path("training/wetlab-ner"), gpu_id)
    nlp = spacy.blank("en", meta={"name": "wetlab", "license": "MIT", "spacy_version": ">=3.8,<4"})
    _copy("ner", ner, nlp)
    _copy("doc_relation", source, nlp)
    save_bundle(nlp, output or folder_of("wetlab"))


def _copy(name: str, source: Language, target: Language) -> None:
    """Unlike `source=`, this leaves behind the words of the training text."""
    config = dict(source.get_pipe_config(name))
    state = cast(TrainablePipe, source.get_pipe(name)).to_bytes(exclude=["vocab"])
    pipe = target.add_pipe(config.pop("factory"), name, config=config)
    cast(TrainablePipe, pipe).from_bytes(state, exclude=["vocab"])


if __name__ == "__main__":
    run(main)
