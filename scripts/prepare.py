"""Convert a corpus to .spacy files, and write the config that will train on it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spacy.tokens import Doc
from spacy.util import load_config

from spacy_docrel import DocRelError, write
from spacy_docrel.formats.record import as_records
from spacy_docrel.preparing.config import Options, Recipe
from spacy_docrel.preparing.plan import make_plan

from .command import run
from .corpora import ROOT, SPLITS, find_corpus


def write_config(name: str, train: Sequence[Doc], overrides: dict[str, Any], path: Path) -> None:
    """`name` is a file, a config in configs/, or "auto" for what `docrel init` would write."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if name == "auto":
        Recipe(make_plan(list(as_records(train))), Options()).config().to_disk(
            path, interpolate=False
        )
        name = str(path)
    configs = {config.stem: config for config in sorted((ROOT / "configs").glob("*.cfg"))}
    source = configs.get(name, Path(name))
    if not source.is_file():
        raise DocRelError(
            f"The config {name!r} is neither a file nor one of: auto, {', '.join(configs)}."
        )
    load_config(source, overrides=overrides).to_disk(path, interpolate=False)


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
