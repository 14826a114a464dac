"""Make a bundled pipeline: train its NER, and join that to a trained relation component."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, cast

import spacy
import typer
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc

from spacy_docrel.architectures.pretrained import DATA
from spacy_docrel.document.identifiers import bare_id
from spacy_docrel.evaluation.mesh import read_tree
from spacy_docrel.pipeline.bundles import save_bundle
from spacy_docrel.pipeline.linker import DictionaryLinker, Entry, linked_names

from .command import run
from .corpora import MESH_TREE, ROOT, find_corpus
from .sources import fetch
from .subsets import without_copies
from .training import train_for

CORPORA = {"cdr": "cdr", "wetlab": "mstg"}
_LABELS = {
    "Chemical": "Chemical",
    "ChemicalEntity": "Chemical",
    "Disease": "Disease",
    "DiseaseOrPhenotypicFeature": "Disease",
}
_MESH_ID = re.compile(r"[CD]\d+")
_MESH_BRANCHES = {"Disease": ("C", "F03"), "Chemical": ("D",)}


def main(
    name: str,
    relations: Annotated[Path, typer.Argument(help="A pipeline trained on the same corpus.")],
    steps: Annotated[int, typer.Option(help="Of the NER.")],
    output: Annotated[Path | None, typer.Option(help="If not into the package.")] = None,
    with_dev: Annotated[bool, typer.Option(help="Off, to score the result on dev.")] = True,
    seed: int = 0,
    gpu_id: int = -1,
) -> None:
    corpus, source = find_corpus(CORPORA[name]), spacy.load(relations)
    dev, test = corpus.read("dev"), corpus.read("test")
    docs = without_copies(corpus.read("train") + (dev if with_dev else []), test)
    overrides = {
        "system.seed": seed,
        "components.ner.model.tok2vec.segmentation": "lines" if name == "wetlab" else "sentences",
    }
    config, folder = (
        ROOT / "configs/bundles/ner.cfg",
        Path("training", f"{name}-ner", f"seed-{seed}"),
    )
    ner, _ = train_for(steps, str(config), overrides, docs, dev, folder, gpu_id)
    nlp = spacy.blank("en", meta={"name": name, "license": "MIT", "spacy_version": ">=3.8,<4"})
    _copy("ner", ner, nlp)
    if name == "cdr":
        add_linker(nlp, docs, held_out=test if with_dev else dev + test)
    _copy("doc_relation", source, nlp)
    save_bundle(nlp, output or DATA / name)


def add_linker(nlp: Language, docs: Sequence[Doc], held_out: Sequence[Doc]) -> None:
    """Add names from the most to the least reliable source."""
    linker = cast(DictionaryLinker, nlp.add_pipe("dictionary_linker"))
    linker.add_names(_names(docs))
    linker.add_names(_mesh_names())
    for corpus in map(find_corpus, ("biored", "distant")):
        linker.add_names(_names(without_copies(corpus.read("train"), held_out)))


def _copy(name: str, source: Language, target: Language) -> None:
    """Unlike `source=`, this leaves behind the words of the training text."""
    config = {key: v for key, v in source.get_pipe_config(name).items() if key != "factory"}
    state = cast(TrainablePipe, source.get_pipe(name)).to_bytes(exclude=["vocab"])
    cast(TrainablePipe, target.add_pipe(name, config=config)).from_bytes(state, exclude=["vocab"])


def _names(docs: Sequence[Doc]) -> Iterator[Entry]:
    for doc in docs:
        for label, name, kb_id in linked_names(doc):
            if label in _LABELS and _MESH_ID.fullmatch(bare_id(kb_id)):
                yield _LABELS[label], name, kb_id


def _mesh_names() -> Iterator[Entry]:
    for position, kb_id, name in read_tree(fetch(MESH_TREE)):
        for label, branches in _MESH_BRANCHES.items():
            if position.startswith(branches):
                yield label, name, kb_id


if __name__ == "__main__":
    run(main)
