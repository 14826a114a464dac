"""CoNLL04 (Roth and Yih 2004) marks its mentions with BILOU tags. Write it as SpERT's JSON."""

from pathlib import Path
from typing import Any

import srsly
from spacy.training.iob_utils import tags_to_entities

from .command import run


def as_spert(sentence: dict[str, Any]) -> dict[str, Any]:
    spans = tags_to_entities(sentence["tags"])
    entities = [{"type": label, "start": first, "end": last + 1} for label, first, last in spans]
    return {key: sentence[key] for key in ("tokens", "relations")} | {"entities": entities}


def main(source: Path, target: Path) -> None:
    sentences: Any = (srsly.read_gzip_json if source.suffix == ".gz" else srsly.read_json)(source)
    srsly.write_jsonl(target, map(as_spert, sentences))


if __name__ == "__main__":
    run(main)
