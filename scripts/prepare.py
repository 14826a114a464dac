"""Convert a corpus to .spacy files, and write the config that will train on it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spacy.tokens import Doc
from spacy.util import load_config

from spacy_docrel import DocRelError, get_relations, write
from spacy_docrel.sentences import find_sentences

from .command import run
from .corpora import ROOT, SPLITS, find_corpus


def write_config(name: str, train: Sequence[Doc], overrides: dict[str, Any], path: Path) -> None:
    """`name` is a file, a config in configs/, or "auto" for the default that suits the data."""
    if name == "auto":
        is_entity_level = any(rel.head.linked for doc in train for rel in get_relations(doc))
        name = "document_graph" if is_entity_level else "fast_context_aware"
        if not _has_a_step_on_each_line(train):
            overrides = {"components.doc_relation.segmentation": "sentences", **overrides}
    configs = {config.stem: config for config in sorted((ROOT / "configs").glob("*.cfg"))}
    source = configs.get(name, Path(name))
    if not source.is_file():
        raise DocRelError(
            f"The config {name!r} is neither a file nor one of: auto, {', '.join(configs)}."
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    load_config(source, overrides=overrides).to_disk(path, interpolate=False)


def _has_a_step_on_each_line(docs: Sequence[Doc]) -> bool:
    """Paragraphs have several sentences to a line, and wrapped text several lines to a sentence."""
    sentences = sum(len(find_sentences(doc, "sentences").offsets) for doc in docs)
    lines = sum(len(find_sentences(doc, "lines").offsets) for doc in docs)
    return 0.8 * lines <= sentences <= 1.5 * lines


def main(corpus: str, output: Path, config: str = "auto") -> None:
    found = find_corpus(corpus)
    for split in SPLITS:
        if (target := (output / f"{split}.spacy").resolve()) in [
            Path(p).resolve() for p in getattr(found, split) if isinstance(p, Path)
        ]:
            raise DocRelError(
                f"{target}: the project writes here. Keep your own files in another folder."
            )
    splits = {split: found.read(split) for split in SPLITS}
    for split, docs in splits.items():
        write(docs, output / f"{split}.spacy")
    config = found.config if config == "auto" else config
    write_config(config, splits["train"], found.overrides, output / "config.cfg")


if __name__ == "__main__":
    run(main)
