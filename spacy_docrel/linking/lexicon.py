"""The names of one entity type, the concepts that they stand for, and who says so."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from .keys import Words, name_key
from .packing import Ragged


class Origin(IntEnum):
    """Where a name was found with a concept, from the most to the least reliable."""

    PREFERRED = 0  # the vocabulary's own name or symbol
    SYNONYM = 1
    RELATION_CORPUS = 2  # CDR and BioRED, whose conventions the linker follows
    ENTITY_CORPUS = 3
    CROSS_REFERENCE = 4  # another ontology, or a homologue in another species
    MACHINE = 5


# A name that stands for several IDs at once, like "ERK1/2", has them joined as one concept.
ID_SEPARATOR = ","

_CONGENITAL, _CHEMICALLY_INDUCED = "MESH:D009358", "MESH:D064419"

Votes = Mapping[tuple[int, str, Origin], int]  # by a name's key, concept and origin


@dataclass
class Lexicon:
    """A table with an entry for each pair of a name and a concept, sorted by the name's key."""

    label: str
    keys: np.ndarray  # (n_entries,)
    concepts: np.ndarray  # (n_entries,)
    votes: np.ndarray  # (n_entries, n_origins): for a corpus, the number of documents
    ids: Ragged  # by concept
    ancestors: Ragged  # by concept
    frequencies: np.ndarray  # (n_concepts, n_origins): the votes of all the concept's names
    traits: np.ndarray  # (n_concepts, n_traits)

    @classmethod
    def build(cls, label: str, votes: Votes, ancestors: Mapping[str, Collection[str]]) -> "Lexicon":
        ids = sorted({kb_id for _, kb_id, _ in votes})
        numbers = {kb_id: number for number, kb_id in enumerate(ids)}
        keys = np.array([key for key, _, _ in votes], np.int64)
        concepts = np.array([numbers[kb_id] for _, kb_id, _ in votes], np.int64)
        origins = np.array([origin for _, _, origin in votes], np.int64)
        pairs, entries = np.unique(keys * len(ids) + concepts, return_inverse=True)
        table = np.zeros((len(pairs), len(Origin)), np.int64)
        table[entries, origins] = list(votes.values())
        frequencies = np.zeros((len(ids), len(Origin)), np.int64)
        np.add.at(frequencies, (concepts, origins), list(votes.values()))
        above = [sorted(numbers[a] for a in ancestors.get(i, ()) if a in numbers) for i in ids]
        return cls(
            label,
            pairs // max(len(ids), 1),
            (pairs % max(len(ids), 1)).astype(np.int32),
            table.clip(max=255).astype(np.uint8),
            Ragged.of_strings(ids),
            Ragged.of(above),
            frequencies.clip(max=255).astype(np.uint8),
            np.array([_traits(kb_id, ancestors.get(kb_id, ())) for kb_id in ids], np.uint8),
        )

    def find(self, words: Words) -> range:
        """Return the entries of a name."""
        key = name_key(words, self.label)
        return self._run(int(self.keys.searchsorted(key)), key)

    def namesakes(self, first: int) -> range:
        """Return the entries of the name whose first entry this is."""
        return self._run(first, self.keys.item(first))

    def _run(self, start: int, key: int) -> range:
        end = start
        while end < len(self.keys) and self.keys.item(end) == key:
            end += 1
        return range(start, end)


def _traits(kb_id: str, ancestors: Collection[str]) -> tuple[bool, ...]:
    """Whether it is a descriptor, a composite, a hereditary disease, and a drug's effect."""
    return (
        kb_id.startswith("MESH:D"),
        ID_SEPARATOR in kb_id,
        _CONGENITAL in ancestors,
        _CHEMICALLY_INDUCED in ancestors,
    )
