"""Reading the vocabularies: MeSH, NCBI Gene, NCBI Taxonomy and Cellosaurus."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

import smart_open

from spacy_docrel.linking.homologues import HUMAN, MOUSE, SPECIES_WORDS
from spacy_docrel.linking.keys import CELL_LINE, CHEMICAL, DISEASE, GENE, SPECIES
from spacy_docrel.linking.lexicon import Origin

from ..corpora import MESH_TREE
from ..sources import Source, fetch
from .homologues import Member, find_families
from .names import Names

_CHECKSUMS = {
    "cell-lines.tsv": "f81a61794b11e5645bda66e914bd81338c4eed3dc0a1a900b1c324193f9fd2a5",
    "genes-human.gene_info": "c3de50d145b23d1c019a66b787dc9a0be4ce11526efa2ec6d49dd0f0795b91e6",
    "genes-mouse.gene_info": "806e2f0bdbc243bedfe8ea2ee0a9f8be750525a0bd6f088eda0cb7eee7d7bc22",
    "hgnc.tsv": "a86c0a210385c95ba3251b0202250f4af0f1dd3e8369313ce49f9df92da6ea46",
    "homologene.tsv": "c0d40db61a51e424a44512d986076392cbfb4b8cd35af2befbeceddbad1df5de",
    "mesh-more-synonyms.tsv": "e31b2f5df9468db0ac62b38ff2b672f6bd8828b65b893c2d4f2eb752befadc0a",
    "mesh-supplementary.tsv": "9f001216572cf4e871d47508d09a9fc5fc5bec4d351b5e27ce7b7f58ed7d7884",
    "mesh.tsv": "47190bea439ae066209be2e030eafd3a477ac903c8e2911f849fe156421e750d",
    "species.tsv": "3316a81e22e4b344fd7f0d6120d33a95250c42a031d4e9e2b2fd21026f3b5214",
}
_BRANCHES = {DISEASE: ("C", "F03", "F01.145.126"), CHEMICAL: ("D",)}
# The proteins of single species are genes to the linker.
_PROTEIN = re.compile(r" protein, |, (?:human|mouse|rat)$")
_UNNAMED_GENE = re.compile(r"LOC\d+|Gm\d+|\w+Rik\d*")
# Longer names are systematic ones, which papers seldom spell as the vocabulary does.
_MAX_LENGTH = 70


@dataclass
class Vocabularies:
    names: dict[str, Names] = field(default_factory=dict)  # by type
    ancestors: dict[str, set[str]] = field(default_factory=dict)  # of diseases
    homologues: list[Member] = field(default_factory=list)
    mesh_ids: set[str] = field(default_factory=set)


def read_vocabularies() -> Vocabularies:
    names = {label: Names(label) for label in (CHEMICAL, DISEASE, GENE, SPECIES, CELL_LINE)}
    ancestors = _read_mesh(names)
    homologues = _read_genes(names[GENE])
    for taxon, scientific, common in _rows("species.tsv"):
        names[SPECIES].add(scientific, taxon, Origin.PREFERRED, searchable=False)
        names[SPECIES].add(common, taxon, Origin.SYNONYM, searchable=False)
        if re.fullmatch(r"[A-Z][a-z]+ [a-z]+", scientific):
            short = f"{scientific[0]}. {scientific.split()[1]}"
            names[SPECIES].add(short, taxon, Origin.CROSS_REFERENCE, searchable=False)
    seen = set()
    for line, name in _rows("cell-lines.tsv"):
        origin = Origin.SYNONYM if line in seen else Origin.PREFERRED
        names[CELL_LINE].add(name, line, origin, searchable=False)
        seen.add(line)
    records = chain(_rows("mesh.tsv"), _rows("mesh-supplementary.tsv"))
    return Vocabularies(names, ancestors, homologues, {f"MESH:{row[0]}" for row in records})


def _rows(name: str) -> Iterator[list[str]]:
    return _table(Source(f"names/{name}", "", _CHECKSUMS[name]))


def _table(source: Source) -> Iterator[list[str]]:
    with smart_open.open(fetch(source), encoding="utf-8") as lines:
        next(lines)
        yield from csv.reader(lines, delimiter="\t")


def _read_mesh(names: dict[str, Names]) -> dict[str, set[str]]:
    """Add the names of chemicals and diseases, and return the ancestors of each disease."""
    types: dict[str, set[str]] = defaultdict(set)
    ancestors: dict[str, set[str]] = {}

    def add(code: str, name: str, origin: Origin) -> None:
        for label in types[code] if len(name) <= _MAX_LENGTH else ():
            # Of the many supplementary chemicals, a near match is of use only for short names.
            searchable = label == DISEASE or code[0] == "D" or len(re.findall(r"\w+", name)) <= 2
            names[label].add(name, f"MESH:{code}", origin, searchable=searchable)

    def add_record(code: str, name: str, synonyms: str) -> None:
        add(code, name, Origin.PREFERRED)
        for synonym in synonyms.split("|"):
            add(code, synonym, Origin.SYNONYM)

    descriptors = list(_rows("mesh.tsv"))
    at = {number: row[0] for row in descriptors for number in row[3].split("|")}
    for code, name, synonyms, tree in descriptors:
        numbers = tree.split("|")
        types[code] = {
            t for t, tops in _BRANCHES.items() if any(n.startswith(tops) for n in numbers)
        }
        add_record(code, name, synonyms)
        if DISEASE in types[code]:
            above = (n[:end] for n in numbers for end in range(3, len(n), 4))
            ancestors[f"MESH:{code}"] = {f"MESH:{at[n]}" for n in above if n in at}
    for code, name, synonyms, mapped in _rows("mesh-supplementary.tsv"):
        headings = mapped.split(",")
        if not _PROTEIN.search(name):
            types[code] = set().union(*(types[heading] for heading in headings))
            add_record(code, name, synonyms)
        if DISEASE in types[code]:
            parents = {f"MESH:{heading}" for heading in headings}
            ancestors[f"MESH:{code}"] = parents.union(*(ancestors.get(p, ()) for p in parents))
    # Some headings have been renamed since.
    for code, name in sorted({(row[1], row[2]) for row in _table(MESH_TREE)}):
        add(code, name, Origin.SYNONYM)
    for code, _, synonyms in _rows("mesh-more-synonyms.tsv"):
        for synonym in sorted(set(synonyms.split("|"))):
            add(code, synonym, Origin.CROSS_REFERENCE)
    return ancestors


def _read_genes(names: Names) -> list[Member]:
    """Add the names of genes under the ID of their family, and return the families' members."""
    records = [
        row
        for file in ("genes-human.gene_info", "genes-mouse.gene_info")
        for row in _rows(file)
        if int(row[0]) in (HUMAN, MOUSE)
        if row[9] not in ("biological-region", "pseudo") and not _UNNAMED_GENE.fullmatch(row[2])
    ]
    genes = {int(row[1]): (int(row[0]), row[2], "") for row in records}
    for group, symbol, taxon, gene in _rows("homologene.tsv"):
        if int(taxon) in SPECIES_WORDS:
            genes[int(gene)] = int(taxon), symbol, group
    families = find_families(genes)
    for row in records:
        family, is_human = str(families[int(row[1])]), int(row[0]) == HUMAN
        names.add(row[2], family, Origin.PREFERRED if is_human else Origin.CROSS_REFERENCE)
        for name in sorted({row[8], *row[4].split("|"), *row[13].split("|")}):
            if len(name) <= _MAX_LENGTH:
                origin = Origin.SYNONYM if is_human else Origin.CROSS_REFERENCE
                names.add(name, family, origin, searchable=is_human and row[9] == "protein-coding")
    for _, symbol, name, _, aliases, gene, _, _, _, previous, *_ in _rows("hgnc.tsv"):
        if gene and int(gene) in families:
            for synonym in (symbol, name, *aliases.split(", "), *previous.split(", ")):
                names.add(synonym, str(families[int(gene)]), Origin.SYNONYM, searchable=False)
    for number, (species, symbol, _) in genes.items():
        if species not in (HUMAN, MOUSE) and not re.search(r"\d{4}", symbol):
            names.add(symbol, str(families[number]), Origin.CROSS_REFERENCE, searchable=False)
    return [(families[gene], taxon, gene) for gene, (taxon, _, _) in genes.items()]
