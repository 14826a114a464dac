"""The annotated biomedical corpora, under one set of names, and what each of them marks."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from spacy_docrel.document.annotation import Entity, Relation
from spacy_docrel.document.identifiers import standard_type
from spacy_docrel.formats.drugprot import tables_of
from spacy_docrel.formats.files.source import ReadOptions
from spacy_docrel.formats.inputs import read_documents
from spacy_docrel.formats.recognition import opens_documents
from spacy_docrel.formats.record import Record, as_records
from spacy_docrel.formats.report import Report

from ..corpora import PUBLIC
from ..sources import Source, fetch
from ..subsets import without_copies
from .labels import (
    ASSOCIATION,
    BIND,
    BIORED_LABELS,
    CELL_LINE,
    CHEMICAL,
    CID,
    DISEASE,
    GENE,
    NAMES,
    NEGATIVE,
    POSITIVE,
    SPECIES,
    TYPES,
    VARIANT,
    Question,
    questions,
)

SOURCES = {
    path: Source(path, "", sha256)
    for path, sha256 in {
        "biored/bc8.pubtator": ("d79a8573673e49db0bab90ef259e7b3a7414e8904b483b8f2d07ea720793b46d"),
        "distant/pubtator3.jsonl": (
            "00025d084ea7e41ac3c6853dc661d75194d36274479feeab59489421927d5ab9"
        ),
        "drugprot/training/drugprot_training_abstracs.tsv": (
            "d98e670748cbeb0afcd057e5bfc68125da287201b072e41e28d8fe5f8ef3a248"
        ),
        "drugprot/training/drugprot_training_entities.tsv": (
            "38e4bebac46815f9dc17af3792792ca077f348acdefee3545a5a95540d161786"
        ),
        "drugprot/training/drugprot_training_relations.tsv": (
            "edf097ec15deae9a2899f8e0ac91b59f03c913f98f6e5d958a377931a46f1e7a"
        ),
        "entities/bioid-cell-lines.pubtator": (
            "5d2a6c5a08c374b87641a96558234af773dcbec80f6752975722489f435577a5"
        ),
        "entities/gnormplus.pubtator": (
            "92a705f2bd6c56ff49a44555af8cefdac75ed89c6f3402ca43d2b570cd21fe60"
        ),
        "entities/ncbi-disease.pubtator": (
            "19be135effb3e3bc5cf4dd74f878a32717084baafee4b20280b65d209b392285"
        ),
        "entities/nlm-chem.pubtator": (
            "447002cef736f74ae48ce2a82b73d4c9cddf020adab43e31e4ad92cec1090696"
        ),
        "entities/nlm-gene.pubtator": (
            "09123e32fee105ff33f7d4bc65f2f33173720271731d3907fa16377b197da68a"
        ),
        "entities/species-800.pubtator": (
            "3b505ee7a4dea965949f3fe062ebc2ca786a0e204a04567b22caec00e690d81b"
        ),
        "entities/tmvar3.pubtator": (
            "74cd48037e224a12959895441639a197de76b33dd0f85c206998125ccabd9676"
        ),
        "sentences/ade-effects.txt": (
            "6b64848b4404c55d8464fe8011d8affa85e21040697c69d7b2eb21bec09bd9eb"
        ),
        "sentences/ade-none.txt": (
            "cf2065b84000535ec96f2b854c09c6ca6133acba20d8f8c14124ee7e360c1129"
        ),
        "sentences/phee.jsonl": (
            "0a9b693e788e263f76a55b05e8586bd5638d8a7c572178fa1d1f64f3afcad399"
        ),
    }.items()
}
_TYPES = {
    name.casefold(): own
    for own, names in {
        **{own: [own] for own in TYPES},
        DISEASE: [DISEASE, "SpecificDisease", "DiseaseClass", "Modifier", "CompositeMention"],
        GENE: [GENE, "FamilyName", "GENE-Y", "GENE-N"],
        VARIANT: [VARIANT, "DNAAllele", "ProteinAllele", "AcidChange", "OtherMutation"],
    }.items()
    for name in names
}
# BioRED has too few of its last two labels to teach them.
_BIORED = {own: [own] for own in BIORED_LABELS} | dict.fromkeys(
    ["Drug_Interaction", "Conversion"], [ASSOCIATION]
)
_DRUGPROT = {
    **dict.fromkeys(["INHIBITOR", "ANTAGONIST", "INDIRECT-DOWNREGULATOR"], [NEGATIVE]),
    **dict.fromkeys(["ACTIVATOR", "AGONIST", "INDIRECT-UPREGULATOR"], [POSITIVE]),
    **dict.fromkeys(["SUBSTRATE", "PRODUCT-OF", "SUBSTRATE_PRODUCT-OF"], [ASSOCIATION]),
    "AGONIST-INHIBITOR": [NEGATIVE],
    "AGONIST-ACTIVATOR": [POSITIVE],
    "DIRECT-REGULATOR": [BIND],
}
_CTD_EFFECTS = ("activity", "expression", "metabolic_processing", "transport")
_CTD = {
    "chem_disease:marker/mechanism": [POSITIVE, CID],
    "chem_disease:therapeutic": [NEGATIVE],
    "chem_gene:affects^binding": [BIND],
    **{f"chem_gene:increases^{effect}": [POSITIVE] for effect in _CTD_EFFECTS},
    **{f"chem_gene:decreases^{effect}": [NEGATIVE] for effect in _CTD_EFFECTS},
}
SIDE_EFFECTS = questions([(CHEMICAL, DISEASE)], [CID])


@dataclass(frozen=True)
class Corpus:
    """What it does not mark is unknown. `labels` gives the network's labels for each of its own."""

    sources: Sequence[Source]
    types: Collection[str]
    questions: Collection[Question] = ()
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The last digits of the positions of the documents to train on.
    digits: Collection[int] = range(10)


def _entities(name: str, *types: str) -> Corpus:
    return Corpus([SOURCES[f"entities/{name}.pubtator"]], types)


def _published(name: str, split: str) -> list[Source]:
    return [source for source in getattr(PUBLIC[name], split) if isinstance(source, Source)]


CORPORA = {
    "biored": Corpus(
        [*_published("biored", "train"), SOURCES["biored/bc8.pubtator"]],
        TYPES,
        questions(NAMES, BIORED_LABELS),
        _BIORED,
    ),
    "cdr": Corpus(_published("cdr", "train"), [CHEMICAL, DISEASE], SIDE_EFFECTS, {CID: [CID]}),
    "pubtator3": Corpus(
        [SOURCES["distant/pubtator3.jsonl"]],
        TYPES,
        questions(NAMES, BIORED_LABELS) | SIDE_EFFECTS,
        _BIORED | {POSITIVE: [POSITIVE, CID]},
    ),
    # Two tenths are held out, to score `cdr` on abstracts that were not chosen for side effects.
    "chemdisgene": Corpus(
        _published("distant", "train"),
        [CHEMICAL, DISEASE, GENE, SPECIES],
        questions([(CHEMICAL, DISEASE), (CHEMICAL, GENE)], [POSITIVE, NEGATIVE, BIND])
        | SIDE_EFFECTS,
        _CTD,
        PUBLIC["distant"].digits["train"],
    ),
    # A tenth is held out, and so is the dev set, to measure training on a corpus of one's own.
    "drugprot": Corpus(
        [source for path, source in SOURCES.items() if path.startswith("drugprot")],
        [CHEMICAL, GENE],
        questions([(CHEMICAL, GENE)], [ASSOCIATION, POSITIVE, NEGATIVE, BIND]),
        _DRUGPROT,
        range(9),
    ),
    "nlm-gene": _entities("nlm-gene", GENE),
    "gnormplus": _entities("gnormplus", GENE),
    "ncbi-disease": _entities("ncbi-disease", DISEASE),
    "nlm-chem": _entities("nlm-chem", CHEMICAL),
    "species-800": _entities("species-800", SPECIES),
    "tmvar3": _entities("tmvar3", VARIANT, GENE),
    "bioid": _entities("bioid-cell-lines", CELL_LINE),
}
# Each benchmark, and the pipeline that follows its conventions.
BENCHMARKS = {"biored": "biomed", "cdr": "cdr"}


def training_records(name: str, with_dev: Collection[str] = ()) -> list[Record]:
    """Return the documents that are no dev or test document of either benchmark, nor a copy of
    one. `with_dev` names the benchmarks whose dev sets are to be trained on."""
    corpus = CORPORA[name]
    records = [r for n, r in enumerate(_read(corpus.sources)) if n % 10 in corpus.digits]
    if name in with_dev:
        records += _read(_published(name, "dev"))
    scored = held_out(with_dev)
    ids = {record.id for record in scored}
    kept = without_copies([record for record in records if record.id not in ids], scored)
    return [_renamed(record, corpus) for record in kept]


def held_out(with_dev: Collection[str] = ()) -> list[Record]:
    tests = [record for name in BENCHMARKS for record in benchmark(name, "test")]
    return tests + [
        r for name in BENCHMARKS if name not in with_dev for r in benchmark(name, "dev")
    ]


def dev_records(name: str) -> list[Record]:
    """Return a benchmark's dev set, without what the other benchmark has in its test set."""
    tests = [record for own in BENCHMARKS for record in benchmark(own, "test")]
    return without_copies(benchmark(name, "dev"), tests)


@cache
def benchmark(name: str, split: str) -> list[Record]:
    return [_renamed(record, CORPORA[name]) for record in _read(_published(name, split))]


def _read(sources: Sequence[Source]) -> list[Record]:
    # DrugProt's reader finds its other tables by itself, so those are only verified.
    paths = [fetch(source) for source in sources]
    paths = [path for path in paths if not tables_of(path) or opens_documents(path, "drugprot")]
    return list(as_records(read_documents(paths, ReadOptions(), Report(sets_aside=True))))


def _renamed(record: Record, corpus: Corpus) -> Record:
    mentions = [m._replace(label=_type(m.label)) for m in record.mentions if _type(m.label)]
    return replace(
        record, mentions=mentions, relations=list(_relations(record, corpus)), details={}
    )


def _relations(record: Record, corpus: Corpus) -> Iterator[Relation]:
    def renamed(entity: Entity) -> Entity:
        return entity._replace(label=_type(entity.label))

    for relation in record.relations or ():
        for label in corpus.labels.get(relation.label, ()):
            yield Relation(renamed(relation.head), label, renamed(relation.tail))


def _type(label: str) -> str:
    return _TYPES.get(standard_type(label), "")
