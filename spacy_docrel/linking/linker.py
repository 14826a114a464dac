"""The linker: from a text and its mentions to their IDs."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import srsly

from ..document.annotation import Mention
from ..errors import DocRelError
from .abbreviations import Query, find_queries
from .concepts import ConceptFinder
from .coreference import Ids, aliases, family_members, given_ids
from .homologues import Homologues, SpeciesCues
from .keys import GENE, TYPES, VARIANT
from .lexicon import Origin
from .packing import from_plain, to_plain
from .ranker import Ranker
from .topics import find_topics
from .variants import link_variants

_FORMAT = 1
_TYPES = {label.casefold(): label for label in TYPES}


@dataclass
class Linker:
    """Gives IDs to chemicals, diseases, genes, variants, species and cell lines."""

    finders: dict[str, ConceptFinder]  # by type
    homologues: Homologues
    species_ranker: Ranker
    rs_numbers: dict[str, dict[str, str]]  # by a variant's normal form, then by gene family

    def __post_init__(self) -> None:
        self._bytes: bytes | None = None

    def __reduce__(self) -> tuple:
        """Copy the linker, or send it to another process, without its caches."""
        return Linker.from_bytes, (self.to_bytes(),)

    def link(self, text: str, mentions: Sequence[Mention]) -> list[Mention]:
        """Return the mentions, sorted, with their IDs.

        A composite mention stands once for each ID. A mention that has an ID or another type is
        returned as it is, and so is one for which no concept is likely enough.
        """
        mentions = sorted(mentions)
        typed = [mention for mention in mentions if mention.label.casefold() in _TYPES]
        by_type: dict[str, dict[Mention, Query]] = defaultdict(dict)
        for mention, query in zip(typed, find_queries(text, typed), strict=True):
            by_type[_TYPES[mention.label.casefold()]][mention] = query
        variants = list(by_type.pop(VARIANT, ()))
        ids: dict[Mention, list[str]] = {}
        families: set[str] = set()
        topics = find_topics(text)
        for label, queries in by_type.items():
            found = self.finders[label].find(queries.values(), topics)
            found.update(aliases(text, queries, found))
            if label == GENE:
                families = set().union(*found.values())
                found = self._genes(found, SpeciesCues(text, found, topics))
            found.update(given_ids(queries))
            ids.update((mention, found[query]) for mention, query in queries.items())
        ids.update(link_variants(text, variants, families, self.rs_numbers))
        return sorted(
            Mention(mention.start, mention.end, mention.label, kb_id, mention.id)
            for mention in mentions
            for kb_id in (not mention.kb_id and ids.get(mention)) or [mention.kb_id]
        )

    def to_bytes(self) -> bytes:
        """Return the linker as msgpack of plain values and compressed arrays."""
        if self._bytes is None:
            self._bytes = srsly.msgpack_dumps({"format": _FORMAT, "content": to_plain(self)})
        return self._bytes

    @classmethod
    def from_bytes(cls, data: bytes) -> "Linker":
        """Load what `to_bytes` returned."""
        try:
            saved = srsly.msgpack_loads(data)
            if saved["format"] != _FORMAT:
                raise DocRelError(
                    f"This linker was saved in format {saved['format']}, but this version of "
                    f"spacy-docrel reads format {_FORMAT}. Build it again."
                )
            linker = from_plain(cls, saved["content"])
        except DocRelError:
            raise
        except (ValueError, KeyError, TypeError, zlib.error) as error:
            raise DocRelError("This is no saved linker, or it is damaged. Restore it.") from error
        linker._bytes = data
        return linker

    def _genes(self, families: Ids, cues: SpeciesCues) -> dict[Query, list[str]]:
        """Replace each family of homologues by its gene in the right species."""
        dictionary, members = self.finders[GENE].dictionary, family_members(families)
        genes: dict[Query, list[str]] = {}
        for query, own in families.items():
            is_symbol = dictionary.match(query.short_form or query.name).is_from(Origin.PREFERRED)
            if query in members and not is_symbol:
                own = members[query]
            genes[query] = [gene for family in own for gene in self._gene(family, query, cues)]
        return genes

    def _gene(self, family: str, query: Query, cues: SpeciesCues) -> list[str]:
        """Return the family's likeliest gene, or nothing if it has none in a plausible species."""
        by_taxon = self.homologues.members(int(family), cues)
        genes = list(by_taxon.values())
        if len(genes) > 1:
            probabilities = self.species_ranker.probabilities(genes, cues.features(by_taxon, query))
            genes = [max(genes, key=probabilities.__getitem__)]
        return list(map(str, genes))
