"""Grouping genes into families of homologues."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from spacy_docrel.linking.homologues import HUMAN, SPECIES_WORDS, SpeciesCues
from spacy_docrel.linking.keys import GENE, name_key, name_words
from spacy_docrel.linking.lexicon import Origin

from .documents import Document
from .names import Names

Member = tuple[int, int, int]  # family, taxon, gene

# In these a symbol says little about the human gene of the same symbol.
_DISTANT_SPECIES = {7227, 6239, 4932, 4896, 3702}
_MIR_A = re.compile(r"Mir\d+a")


def find_families(genes: Mapping[int, tuple[int, str, str]]) -> dict[int, int]:
    """Return each gene's family, given its taxon, symbol and HomoloGene group.

    Genes are joined by symbol, or else by group, but only one of each species.
    """
    families: dict[int, int] = {}
    founders: dict[str, int] = {}
    for species in SPECIES_WORDS:
        own = {gene: row for gene, row in sorted(genes.items()) if row[0] == species}
        ties = [
            (gene, row[1].upper()) for gene, row in own.items() if species not in _DISTANT_SPECIES
        ]
        ties += [(gene, f"group {row[2]}") for gene, row in own.items() if row[2]]
        # The mouse's Mir21a is the human MIR21.
        ties += [
            (gene, row[1][:-1].upper()) for gene, row in own.items() if _MIR_A.fullmatch(row[1])
        ]
        taken = set()
        for gene, tie in ties:
            if gene not in families and tie in founders and founders[tie] not in taken:
                families[gene] = founders[tie]
                taken.add(founders[tie])
        for gene in own:
            families.setdefault(gene, gene)
        for gene, tie in ties:
            founders.setdefault(tie, families[gene])
    return families


def with_corpus_genes(
    members: list[Member], names: Names, documents: Iterable[Document]
) -> list[Member]:
    """Add the genes that only the corpora have, such as the rat's microRNAs.

    One joins the family whose human symbol it is mentioned by, in the species of its document.
    """
    symbols = {
        key: int(family) for key, family, origin in names.votes if origin == Origin.PREFERRED
    }
    genes = {gene for _, _, gene in members}
    taken = {(family, taxon) for family, taxon, _ in members}
    votes: Counter[Member] = Counter()
    for _, text, mentions in documents:
        new = [m for m in mentions if m.label == GENE and m.kb_id and int(m.kb_id) not in genes]
        taxa = SpeciesCues(text, ()).counts.keys() - {HUMAN} if new else ()
        for mention in new if len(taxa) == 1 else ():
            key = name_key(name_words(text[mention.start : mention.end], GENE), GENE)
            if key in symbols:
                votes[symbols[key], min(taxa), int(mention.kb_id)] += 1
    members = list(members)
    for (family, taxon, gene), _ in votes.most_common():
        if gene not in genes and (family, taxon) not in taken:
            members.append((family, taxon, gene))
            genes.add(gene)
            taken.add((family, taxon))
    return members
