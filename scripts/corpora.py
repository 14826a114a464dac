"""The corpora that the project knows, and how to find the splits of the user's own."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import spacy
from spacy.tokens import Doc

from spacy_docrel import DocRelError, read
from spacy_docrel.cli.common import print_report, progress
from spacy_docrel.document.storage import load_relations, store_relations
from spacy_docrel.formats import Report, gda

from .sources import Source, fetch

ROOT = Path(__file__).parent.parent
SPLITS = ("train", "dev", "test")

_RAW = "https://raw.githubusercontent.com"
_ZIP = "https://codeload.github.com"
_CDR = f"{_RAW}/patverga/bran/32378da8ac339393d9faa2ff2d50ccb3b379e9a2/data/cdr"
_ARCHIVES = {
    "wlp": ("chaitanya2334/WLP-Dataset/zip/1f51ae6e620a5aa3590acf725713f430783f56d7", ""),
    "wnut": ("jeniyat/WNUT_2020_RE/zip/3ea31038bdc4a3b39def354ebee69ab00805ab0d", "data/"),
    "mstg": ("chaitanya2334/wlp-mstg-dataset/zip/2b40195b57b691a080399f8060ffb04b752c402d", ""),
}

MESH_TREE = Source(
    "cdr/2017MeshTree.txt",
    f"{_RAW}/fenchri/edge-oriented-graph/629b84a630146e81ffe15cbf6f5e5cf4efd9fb34"
    "/data_processing/2017MeshTree.txt",
    "bf46f806a27e2c0b14fd014fb5e5b9d173fc1bbf8dfec7acdd692a9a58e81ab6",
)


_CDR_ENTITIES = f"{_RAW}/cryptoradon/biomedRelExt/3f113ff1aefd03b7ecf053a6bc33cc6a75532f20/CDR_Data"
_BIORED = f"{_RAW}/yookontian/RE_on_BioRED/2b9a518e9ce72003beb3a2e755169d425ecdeaf5/data/BioRED"

TASK_ENTITIES = [
    Source(
        f"cdr/TestSet.{tool}.PubTator.txt", f"{_CDR_ENTITIES}/TestSet.{tool}.PubTator.txt", sha256
    )
    for tool, sha256 in (
        ("DNorm", "6f9564880e3d6f0353157f626046bb37f8e414e0f749085e06dac3b44cfe102b"),
        ("tmChem", "dee85c0aac68f88a7f8c061afe9c2ca6c6539c674e1341c3a160dfb2a35d6bdd"),
    )
]


@dataclass(frozen=True)
class Corpus:
    train: Sequence[Source | Path]
    dev: Sequence[Source | Path]
    test: Sequence[Source | Path]
    overrides: dict[str, Any] = field(default_factory=dict)
    config: str = "auto"
    # Where splits share files: the last digits of the positions of a split's documents.
    digits: Mapping[str, Collection[int]] = field(default_factory=dict)
    # The relation labels to keep, and their new names. Without any, all are kept.
    labels: Mapping[str, str] = field(default_factory=dict)

    def read(self, split: str) -> list[Doc]:
        docs = read_sources(getattr(self, split))
        docs = [doc for n, doc in enumerate(docs) if n % 10 in self.digits.get(split, range(10))]
        for doc in docs if self.labels else ():
            kept = (
                relation for relation in load_relations(doc) or () if relation.label in self.labels
            )
            store_relations(
                doc, [relation._replace(label=self.labels[relation.label]) for relation in kept]
            )
        return docs


def read_sources(sources: Sequence[Source | Path]) -> list[Doc]:
    nlp, report = spacy.blank("en"), Report()
    paths = [fetch(part) if isinstance(part, Source) else part for part in sources]
    docs = list(
        progress((doc for path in paths for doc in read(path, nlp, report=report)), "documents")
    )
    print_report(report)
    return docs


def _one_file(source: Source, dev: Collection[int], test: Collection[int], **rest: Any) -> Corpus:
    digits = {"train": {*range(10)} - {*dev, *test}, "dev": dev, "test": test}
    return Corpus([source], [source], [source], digits=digits, **rest)


def _biored(split: str, sha256: str) -> Source:
    return Source(f"biored/{split}.PubTator", f"{_BIORED}/{split}.PubTator", sha256)


def _cdr(split: str, sha256: str) -> Source:
    name = f"CDR_{split}Set.PubTator.txt.gz"
    return Source(f"cdr/{name}", f"{_CDR}/{name}", sha256)


def _brat(path: str, sha256: str) -> Source:
    corpus, split = path.split("/")
    archive, parent = _ARCHIVES[corpus]
    return Source(path, f"{_ZIP}/{archive}", sha256, parent + split)


_DISTANT = Source(
    "distant/chemdisgene.pubtator",
    "",
    "6c5998eef3b36956abc57312eca4649be32cd9c8669e5019b4fa7cf7dd637c4c",
)
_GDA_TEST = Source(
    "gda/test.pubtator", "", "f577384c842f5cffb910860034421dab3c175d8a9b5b2dcb03dcbc7c1b48fe52"
)
FULL_TEXT = Source(
    "samples/pubtator3-full-text.json",
    "",
    "c731c1525910ed301014957bbcfad908805d4e03d190e789b8ecbe0cb8e4ba7d",
)
_REDOCRED = Source(
    "samples/redocred-dev.json",
    "",
    "051ee1d057204a5d08ef5502beacdadf191245b5eaf0e29ec2c607cf002c016f",
)
_FOLDS = [(0, 1), (2, 3), (4, 5), (6, 7), (8, 9)]

PUBLIC = {
    "cdr": Corpus(
        [_cdr("Training", "7afcec134e3d4871e74b0398d92850d3c9ac94c0bdc780003f2d60184c012bd8")],
        [_cdr("Development", "9e18d8e700168887a7919e62f67ac2ce2357e3f409a48ee992906abdd80fe3e5")],
        [_cdr("Test", "a3c48d5f35bdfce20c2371778abedc9fd24d1da092207072e5181ad53c8d0e2f")],
    ),
    "biored": Corpus(
        [_biored("Train", "472cf3a38aa1732c08918e561a86a28d331b80ecddc7f77b3de02cc705181b81")],
        [_biored("Dev", "504f8c8be806606d519b6c360f3164ff89dbfa5610f603bafe662ab2605bca76")],
        [_biored("Test", "91d478f1e67d310f49d7797e3ea731c97ac1d8f6275245fde5b9dd12c4551c16")],
        config="biored",
    ),
    "distant": _one_file(
        _DISTANT,
        dev=[8],
        test=[9],
        labels={"chem_disease:marker/mechanism": "CID", "chem_disease:therapeutic": "treats"},
    ),
    "redocred": _one_file(_REDOCRED, dev=[7], test=[8, 9]),
    **{
        f"gda-fold-{number}": _one_file(_GDA_TEST, dev=_FOLDS[number - 1], test=fold)
        for number, fold in enumerate(_FOLDS)
    },
    "wlp": Corpus(
        [_brat("wlp/train", "a228b7382a31d4d2a807f11c91bb55d5c1d449771304469b47aae0545bc30293")],
        [_brat("wlp/dev", "8e986eb7985d2f025e2792bf4a0485f0c22daf1506c1c5fceb0ff53df4e5bb28")],
        [_brat("wlp/test", "b45a534aa15bcc64b3a6552f1c2e1b6ceab01cf5455967c38c65729c653b0736")],
    ),
    # As in the paper: train on train and dev, tune on test-18, score on test-20.
    "wnut": Corpus(
        [
            _brat(
                "wnut/train_data",
                "e938f1116972197228332c17c2b33a9876d466e11c90a18aa1248dfb08666ef4",
            ),
            _brat(
                "wnut/dev_data", "cb2894c3edcd342d10b8ece5d1bff8356bb044a5b8286faceef9da5c4f5296a7"
            ),
        ],
        [
            _brat(
                "wnut/test_data", "08144d5304d319dbdb2620d86ffcc74352c224cc772292be334e7f4ff25ddde0"
            )
        ],
        [
            _brat(
                "wnut/test_data_2020",
                "ad3c7ccc2a31f10aee44be5c885be138d73333ad57de3a906ec80f278624af63",
            )
        ],
    ),
    "mstg": Corpus(
        [_brat("mstg/train", "95c0e82f053557fd3ce69280059c7414f07259796a74048ae7f863c4e5fe002d")],
        [_brat("mstg/dev", "f242bd06d113276dcc78052411a61991599c74d3d22a96edd1dafe40de7bc21b")],
        [_brat("mstg/test", "889cea05d11dc7c9eb679b3fc061df37412ca4d86be24c522482fb4b2a07a796")],
    ),
}


def find_corpus(name: str) -> Corpus:
    """Return a public corpus, the demo, or the folder of this name."""
    if name in PUBLIC:
        return PUBLIC[name]
    folder = ROOT / "assets" / "demo" if name == "demo" else Path(name).expanduser()
    if not folder.is_dir():
        raise DocRelError(
            f"The corpus {name!r} is neither a folder nor one of: demo, {', '.join(PUBLIC)}."
        )
    if (folder / "training_data" / gda.ABSTRACTS).is_file():
        # GDA has no dev set. It is usual to hold out a fifth of its training set.
        train, test = [folder / "training_data"], [folder / "testing_data"]
        return Corpus(train, train, test, config="gda", digits={"train": range(8), "dev": (8, 9)})
    train, dev, test = (_split_of(folder, split) for split in SPLITS)
    overrides = {"training.max_steps": 100, "training.eval_frequency": 50} if name == "demo" else {}
    return Corpus(train, dev, test, overrides)


def _split_of(folder: Path, split: str) -> list[Path]:
    paths = [path for path in sorted(folder.iterdir()) if path.name.lower().startswith(split)]
    if not paths:
        raise DocRelError(
            f"{folder}: no name here starts with {split!r}. The folder needs a file "
            "or folder for each of train, dev and test, such as train.pubtator."
        )
    # A brat document is read once, through its .ann.
    return [p for p in paths if not (p.suffix == ".txt" and p.with_suffix(".ann") in paths)]
