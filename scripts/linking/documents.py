"""The corpora whose linked mentions the linker learns from."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import smart_open

from spacy_docrel.document.annotation import Mention
from spacy_docrel.linking.keys import CELL_LINE, CHEMICAL, DISEASE, GENE, SPECIES, VARIANT

from ..corpora import PUBLIC
from ..sources import Source, fetch


class Document(NamedTuple):
    source: str
    text: str
    mentions: list[Mention]


RELATION_CORPORA = ("cdr", "biored")
MACHINE_LINKED = ("chemdisgene", "pubtator3")

_SOURCES = {
    "biored": Source(
        "biored/bc8.pubtator",
        "",
        "d79a8573673e49db0bab90ef259e7b3a7414e8904b483b8f2d07ea720793b46d",
    ),
    "bioid": Source(
        "entities/bioid-cell-lines.pubtator",
        "",
        "5d2a6c5a08c374b87641a96558234af773dcbec80f6752975722489f435577a5",
    ),
    "gnormplus": Source(
        "entities/gnormplus.pubtator",
        "",
        "92a705f2bd6c56ff49a44555af8cefdac75ed89c6f3402ca43d2b570cd21fe60",
    ),
    "ncbi-disease": Source(
        "entities/ncbi-disease.pubtator",
        "",
        "19be135effb3e3bc5cf4dd74f878a32717084baafee4b20280b65d209b392285",
    ),
    "nlm-chem": Source(
        "entities/nlm-chem.pubtator",
        "",
        "447002cef736f74ae48ce2a82b73d4c9cddf020adab43e31e4ad92cec1090696",
    ),
    "nlm-gene": Source(
        "entities/nlm-gene.pubtator",
        "",
        "09123e32fee105ff33f7d4bc65f2f33173720271731d3907fa16377b197da68a",
    ),
    "species-800": Source(
        "entities/species-800.pubtator",
        "",
        "3b505ee7a4dea965949f3fe062ebc2ca786a0e204a04567b22caec00e690d81b",
    ),
    "tmvar3": Source(
        "entities/tmvar3.pubtator",
        "",
        "74cd48037e224a12959895441639a197de76b33dd0f85c206998125ccabd9676",
    ),
    "chemdisgene": Source(
        "distant/chemdisgene.pubtator",
        "",
        "6c5998eef3b36956abc57312eca4649be32cd9c8669e5019b4fa7cf7dd637c4c",
    ),
    "pubtator3": Source(
        "distant/pubtator3.jsonl",
        "",
        "00025d084ea7e41ac3c6853dc661d75194d36274479feeab59489421927d5ab9",
    ),
}
_TYPES = {
    label: entity_type
    for entity_type, labels in {
        CHEMICAL: "Chemical ChemicalEntity",
        DISEASE: "Disease DiseaseOrPhenotypicFeature SpecificDisease DiseaseClass Modifier "
        "CompositeMention",
        GENE: "Gene GeneOrGeneProduct FamilyName",
        VARIANT: "Variant SequenceVariant DNAMutation ProteinMutation SNP DNAAllele ProteinAllele "
        "AcidChange OtherMutation",
        SPECIES: "Species OrganismTaxon Organism",
        CELL_LINE: "CellLine",
    }.items()
    for label in labels.split()
}
_PHRASE_WORDS = 5
_COPIED_SHARE = 0.7

_Article = tuple[str, str, list[Mention]]  # PMID, text, mentions


def linked_documents(with_dev: bool) -> Iterator[Document]:
    """Yield every linked document that is no test document of CDR or BioRED, nor a copy of one.

    Without `with_dev`, the same goes for their dev documents. IDs are spelt as the linker gives
    them, and a composite mention stands once for each.
    """
    is_held_out = _copy_test(["test"] if with_dev else ["dev", "test"])
    splits = ["train", "dev"] if with_dev else ["train"]
    files = [(name, _split(name, split)) for name in RELATION_CORPORA for split in splits]
    for name, source in [*files, *_SOURCES.items()]:
        for pmid, text, mentions in (_read_bioc if name == "pubtator3" else _read)(fetch(source)):
            if mentions and not is_held_out(pmid, text):
                yield Document(name, text, mentions)


def scored_documents(corpus: str, split: str) -> list[Document]:
    """Return a split of CDR or BioRED. A dev set loses the other corpus's test documents."""
    is_held_out = _copy_test([] if split == "test" else ["test"])
    articles = _read(fetch(_split(corpus, split)))
    return [
        Document(corpus, text, own) for pmid, text, own in articles if not is_held_out(pmid, text)
    ]


def _split(corpus: str, split: str) -> Source:
    return getattr(PUBLIC[corpus], split)[0]


def _copy_test(splits: Sequence[str]) -> Callable[[str, str], bool]:
    """Return a test of whether a PMID, or most of a text, is that of a document of these splits."""
    paths = [fetch(_split(corpus, split)) for corpus in RELATION_CORPORA for split in splits]
    phrases = {pmid: _phrases(text) for path in paths for pmid, text, _ in _read(path)}
    owners = defaultdict(list)
    for pmid, own in phrases.items():
        for phrase in own:
            owners[phrase].append(pmid)

    def is_copy(pmid: str, text: str) -> bool:
        shared = Counter(other for phrase in _phrases(text) for other in owners.get(phrase, ()))
        return pmid in phrases or any(
            n > _COPIED_SHARE * len(phrases[p]) for p, n in shared.items()
        )

    return is_copy


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[a-z]+", text.casefold())
    return set(zip(*(words[start:] for start in range(_PHRASE_WORDS)), strict=False))


def _read(path: Path) -> list[_Article]:
    """Passages with one PMID are joined, so that a paper's abbreviations hold throughout."""
    texts: dict[str, str] = defaultdict(str)
    mentions: dict[str, list[Mention]] = defaultdict(list)
    shift = 0
    with smart_open.open(path, encoding="utf-8") as lines:
        for line in lines:
            if passage := re.match(r"([^|\t]+)\|([ta])\|(.*)", line):
                shift = len(texts[passage[1]]) if passage[2] == "t" else shift
                texts[passage[1]] += passage[3] + "\n"
            elif len(row := line.rstrip("\r\n").split("\t")) >= 6 and row[1].isdecimal():
                mentions[row[0]] += _mentions(texts[row[0]], shift + int(row[1]), *row[3:6])
    return [(pmid, text, sorted(set(mentions[pmid]))) for pmid, text in texts.items()]


def _read_bioc(path: Path) -> list[_Article]:
    articles = []
    with smart_open.open(path, encoding="utf-8") as lines:
        for article in map(json.loads, lines):
            text, mentions = "", []
            for passage in article["passages"]:
                text = text.ljust(passage["offset"]) + passage["text"]
                for found in passage["annotations"]:
                    start, infons = found["locations"][0]["offset"], found["infons"]
                    ids = infons.get("identifier") or ""
                    mentions += _mentions(text, start, found["text"], infons["type"], ids)
            articles.append((str(article["id"]), text, sorted(set(mentions))))
    return articles


def _mentions(text: str, start: int, name: str, label: str, joined: str) -> list[Mention]:
    if label not in _TYPES or not text.startswith(name, start):
        return []
    ids = _ids(_TYPES[label], joined.strip()) or [""]
    return [Mention(start, start + len(name), _TYPES[label], kb_id) for kb_id in ids]


def _ids(label: str, joined: str) -> list[str]:
    if label == VARIANT:
        if number := re.search(r"(?:RS#:|\brs)(\d+)", joined):
            return [f"rs{number[1]}"]
        return [joined.split(";")[0].removeprefix("tmVar:")] if "|" in joined else []
    if label == CELL_LINE:
        return [f"CVCL_{code}" for code in re.findall(r"CVCL[_:](\w{4})", joined)]
    if label in (GENE, SPECIES):
        return re.findall(r"(?<![-\w])\d+\b", re.sub(r"\(.*?\)", "", joined))
    mesh = [f"MESH:{code}" for code in re.findall(r"\b[CD]\d{6,9}", joined)]
    return mesh + [f"OMIM:{code}" for code in re.findall(r"(?<![\dCD])\d{6}\b", joined)]
