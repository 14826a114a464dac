"""Relations between knowledge-base IDs, as PubTator and BioC have them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ..document.annotation import Entity, Mention, Relation
from ..document.identifiers import bare_id, entity_with_id, has_id, standard_type
from ..errors import DocRelError
from .report import Report

# A variant's ID is fields joined by "|" or ";", such as "p|SUB|V|600|E", and names one thing.
_VARIANT = re.compile(
    r"\|(?:SUB|DEL|INS|INDEL|DUP|FS|Allele)\||\b(?:tmVar|HGVS|RS#|CorrespondingGene):", re.I
)
_SEPARATOR = re.compile("[,;|]")
# PubTator3 and BioRED relate none of these, and give them bare numbers as they do genes.
_RARELY_RELATED = ("species", "cellline")


def split_ids(joined: str) -> list[str]:
    if not _SEPARATOR.search(joined):
        return [joined] if has_id(joined) else []
    parts = joined.split(",") if _VARIANT.search(joined) else _SEPARATOR.split(joined)
    return list(dict.fromkeys(filter(has_id, map(str.strip, parts))))


def join_ids(ids: Iterable[str]) -> str:
    ids = list(ids)
    return ("," if _VARIANT.search(" ".join(ids)) else "|").join(ids)


class Argument(NamedTuple):
    """How a file names one end of a relation. Not all say its type."""

    id: str
    label: str = ""


class NamedIds:
    """The IDs that a document's relations name. They decide how a joined ID is read."""

    def __init__(self, names: Iterable[str]) -> None:
        names = set(names)
        self.names = {bare_id(name) for name in names}
        self.are_joined = any(len(split_ids(name)) > 1 for name in names)
        self.variants = sorted(name for name in names if _VARIANT.search(name))

    def of_mention(self, joined: str) -> list[str]:
        ids = split_ids(joined)
        if self.are_joined and len(ids) > 1:
            return [joined, *(name for name in ids if bare_id(name) in self.names)]
        if self.variants and joined not in self.variants:
            # PubTator3 names a variant by some of its fields.
            fields = set(joined.split(";"))
            return [name for name in self.variants if fields >= set(name.split(";"))] or ids
        return ids


class Concepts:
    """A document's mentions by their IDs, and then by their types."""

    def __init__(self, mentions: Iterable[Mention]) -> None:
        self._mentions: dict[str, dict[str, list[Mention]]] = defaultdict(lambda: defaultdict(list))
        for mention in sorted(set(mentions)):
            self._mentions[bare_id(mention.kb_id)][standard_type(mention.label)].append(mention)

    def entity(self, name: str, label: str = "") -> Entity:
        """Return the entity that has this ID. Where several types have it, the label decides."""
        by_type = self._mentions.get(bare_id(name), {})
        types = self._likely_types(name, label)
        mentions = by_type[types[0]] if types else []
        offsets = tuple(dict.fromkeys((mention.start, mention.end) for mention in mentions))
        return entity_with_id(name, mentions[0].label if mentions else "", offsets)

    def relation(
        self, head: Argument, label: str, tail: Argument, place: str, report: Report
    ) -> Relation:
        if not (head.id and label and tail.id):
            raise DocRelError(f"{place}: a relation lacks its label or an ID. Fill it in.")
        relation = Relation(self.entity(*head), label, self.entity(*tail))
        if not (relation.head.mentions and relation.tail.mentions):
            report.note("Relations with an entity that is never mentioned", place)
        if any(len(self._likely_types(*argument)) > 1 for argument in (head, tail)):
            report.note("Relations whose ID has several types, read as the most mentioned", place)
        return relation

    def _likely_types(self, name: str, label: str) -> list[str]:
        by_type = self._mentions.get(bare_id(name), {})
        if standard_type(label) in by_type:
            return [standard_type(label)]
        types = [own for own in by_type if own not in _RARELY_RELATED] or by_type
        return sorted(types, key=lambda own: (-len(by_type[own]), own))
