"""Choosing, among a gene's homologues, that of the species which a document is about."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from .abbreviations import Query

HUMAN, MOUSE, RAT = 9606, 10090, 10116

# The species whose genes are known, and the words that give them away.
SPECIES_WORDS = {
    HUMAN: "human humans patient patients women men children",
    MOUSE: "mouse mice murine",
    RAT: "rat rats wistar sprague",
    9913: "bovine cattle cow cows",
    9615: "dog dogs canine",
    9544: "macaque macaques rhesus",
    9031: "chicken chickens chick",
    8364: "xenopus",
    7955: "zebrafish danio",
    7227: "drosophila fly flies",
    6239: "elegans caenorhabditis",
    4932: "yeast cerevisiae saccharomyces",
    4896: "pombe",
    3702: "arabidopsis",
}
_TAXA = {word: taxon for taxon, words in SPECIES_WORDS.items() for word in words.split()}
_LETTERS = bytes(ord(chr(n).lower()) if n < 128 and chr(n).isalpha() else 32 for n in range(256))
_MOUSE_STYLE = re.compile(r"[A-Z][a-z]{1,5}\d+[a-z]?\d*|[A-Z][a-z]{2,4}")


class SpeciesCues:
    """What a text says of species. It is read from the words, since a tagger may miss them."""

    def __init__(self, text: str, genes: Collection[Query], topics: tuple[float, ...] = ()) -> None:
        self._sentences = [
            (sentence, [_TAXA[word] for word in _words(sentence) if word in _TAXA])
            for sentence in text.replace("\n", ". ").split(". ")
        ]
        self._taxa = [taxon for _, taxa in self._sentences for taxon in taxa]
        self.counts = Counter(self._taxa)
        symbols = [query.short_form or query.name for query in genes]
        self._of_document = (
            not self._taxa,
            text.lower().count("human") ** 0.5,
            self.counts[HUMAN] ** 0.5,
            *topics,
            sum(bool(_MOUSE_STYLE.fullmatch(symbol)) for symbol in symbols) / (len(symbols) + 1),
            sum(symbol.isupper() for symbol in symbols) / (len(symbols) + 1),
        )

    def features(self, taxa: Collection[int], query: Query) -> np.ndarray:
        """Describe each species as the owner of the gene of this name."""
        counts, total, symbol = self.counts, len(self._taxa) or 1, query.short_form or query.name
        nearby = [
            taxon
            for sentence, own in self._sentences
            if own and symbol in sentence
            for taxon in own
        ]
        of_gene = (
            sum(counts[taxon] for taxon in taxa) / total,
            symbol.isupper(),
            bool(_MOUSE_STYLE.fullmatch(symbol)),
            HUMAN in taxa,
        )
        rows = [
            (
                *(taxon == HUMAN, taxon == MOUSE, taxon == RAT),
                counts[taxon] ** 0.5,
                counts[taxon] / total,
                nearby.count(taxon) / (len(nearby) + 1),
                taxon in self._sentences[0][1],
                taxon in self._taxa[:1],
                taxon in self._taxa[-1:],
                *of_gene,
                *self._of_document,
            )
            for taxon in taxa
        ]
        return np.array(rows, np.float32)


def _words(text: str) -> list[str]:
    return text.encode("ascii", "replace").translate(_LETTERS).decode().split()


@dataclass
class Homologues:
    """Families with one gene for each species. A family goes by the ID of one of its genes."""

    families: np.ndarray  # sorted
    taxa: np.ndarray
    genes: np.ndarray

    @classmethod
    def build(cls, members: Iterable[tuple[int, int, int]]) -> "Homologues":
        """Take rows of family, taxon and gene."""
        return cls(*np.array(sorted(members), np.int32).reshape(-1, 3).T.copy())

    def members(self, family: int, cues: SpeciesCues) -> dict[int, int]:
        """Return by taxon the genes that the document may mean.

        A gene that is in no family, since only a corpus has it, stands for itself under taxon 0.
        """
        start, end = self.families.searchsorted(np.array([family, family + 1], np.int32)).tolist()
        if start == end:
            return {0: family}
        pairs = zip(self.taxa[start:end].tolist(), self.genes[start:end].tolist(), strict=True)
        return {t: gene for t, gene in pairs if t in cues.counts or t in (HUMAN, MOUSE)}
