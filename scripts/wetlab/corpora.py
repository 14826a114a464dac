"""The protocols that `wetlab` learns from. Run this to gather them into one file."""

import pickle
from pathlib import Path
from typing import NamedTuple

from spacy_docrel.formats.files.opening import replacing
from spacy_docrel.formats.record import Record, as_records

from ..command import run
from ..corpora import SPLITS, find_corpus
from ..subsets import without_copies

LIBRARY = "protocols.pickle"
# The first has the labels of `wetlab`. The others mark much the same, but only within a line.
CORPORA = ("mstg", "wlp", "wnut")


def main(folder: Path) -> None:
    """Write the protocols to train on, by corpus, and those to calibrate on."""
    splits = {
        name: {split: list(as_records(find_corpus(name).read(split))) for split in SPLITS}
        for name in CORPORA
    }
    test = splits["mstg"].pop("test")
    dev = without_copies(splits["mstg"]["dev"][::3], test)
    training = {
        name: without_copies([record for part in own.values() for record in part], test + dev)
        for name, own in splits.items()
    }
    with replacing(folder / LIBRARY) as draft:
        draft.write_bytes(pickle.dumps((training, dev)))


class Library(NamedTuple):
    training: dict[str, list[Record]]
    dev: list[Record]

    @classmethod
    def at(cls, folder: Path) -> "Library":
        return cls(*pickle.loads((folder / LIBRARY).read_bytes()))


if __name__ == "__main__":
    run(main)
