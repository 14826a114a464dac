"""What `init` puts beside a config, so that `spacy train` can start from any file."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from spacy.language import Language

from ..document.description import Description
from ..formats.outputs import Output
from ..formats.record import Record, as_docs
from ..formats.report import Report
from ..pipeline.described import entity_pipeline
from .editing import DEV_SHARE, choose_dev, text_key


def has_scores(records: Sequence[Record]) -> bool:
    return any(own.score is not None for record in records for own in record.relations or ())


def write_splits(
    train: Sequence[Record], dev: Sequence[Record] | None, folder: Path, nlp: Language
) -> tuple[Path, Path]:
    """Predictions lose their scores here, and so count as the truth."""
    if dev is None:
        annotated = [record for record in train if record.relations is not None]
        keys = choose_dev((text_key(record.text) for record in annotated), DEV_SHARE)
        dev = [record for record in annotated if text_key(record.text) in keys]
        train = [record for record in train if text_key(record.text) not in keys]
    paths = folder / "train.spacy", folder / "dev.spacy"
    folder.mkdir(0o700, parents=True, exist_ok=True)
    for records, path in zip((train, dev), paths, strict=True):
        Output.at(path).write(as_docs(map(_without_scores, records), nlp), Report())
    return paths


def save_entity_pipeline(description: Description, folder: Path) -> tuple[str, list[str]]:
    """Return where it is, and its components. spaCy can source only from a saved pipeline."""
    nlp, path = entity_pipeline(description, "The description"), folder / "entities"
    shutil.rmtree(path, ignore_errors=True)
    folder.mkdir(0o700, parents=True, exist_ok=True)
    nlp.to_disk(path)
    return str(path), nlp.pipe_names


def with_new_relations(description: Description, records: Sequence[Record]) -> Description:
    """A reviewer may add labels, and use old ones for other types."""
    relations = (relation for record in records for relation in record.relations or ())
    return description.with_relations({(r.head.label, r.label, r.tail.label) for r in relations})


def _without_scores(record: Record) -> Record:
    relations = record.relations and [own._replace(score=None) for own in record.relations]
    return replace(record, relations=relations)
