"""Relations between knowledge-base IDs, as PubTator and BioC have them."""

import re
from collections import defaultdict
from collections.abc import Iterable

from ..annotation import Group, Link, Mention, bare_id
from ..errors import DocRelError
from ..mentions import is_linked
from .report import Report

# A variant's ID is fields joined by "|" or ";", such as "p|SUB|V|600|E", and names one thing.
_VARIANT = re.compile(
    r"\|(?:SUB|DEL|INS|INDEL|DUP|FS|Allele)\||\b(?:tmVar|HGVS|RS#|CorrespondingGene):", re.I
)
_SEPARATOR = re.compile("[,;|]")


def split_ids(joined: str) -> list[str]:
    if not _SEPARATOR.search(joined):
        return [joined] if is_linked(joined) else []
    parts = joined.split(",") if _VARIANT.search(joined) else _SEPARATOR.split(joined)
    return list(dict.fromkeys(filter(is_linked, map(str.strip, parts))))


def join_ids(ids: Iterable[str]) -> str:
    ids = list(ids)
    return ("," if _VARIANT.search(" ".join(ids)) else "|").join(ids)


class NamedIds:
    """The IDs that a document's relations name. They decide how a joined ID is read."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = {bare_id(name) for name in names}
        self.are_joined = any(len(split_ids(name)) > 1 for name in self.names)
        self.variants = sorted(name for name in self.names if _VARIANT.search(name))

    def of_mention(self, joined: str) -> list[str]:
        ids = split_ids(joined)
        if self.are_joined and len(ids) > 1:
            return [joined, *(name for name in ids if bare_id(name) in self.names)]
        if self.variants and joined not in self.names:
            # PubTator3 names a variant by some of its fields.
            fields = set(joined.split(";"))
            return [name for name in self.variants if fields >= set(name.split(";"))] or ids
        return ids


class Concepts:
    """A document's mentions by their IDs."""

    def __init__(self, mentions: Iterable[Mention]) -> None:
        self._mentions: dict[str, list[Mention]] = defaultdict(list)
        for mention in sorted(set(mentions)):
            self._mentions[bare_id(mention.kb_id)].append(mention)

    def group(self, name: str) -> Group:
        mentions = self._mentions.get(bare_id(name), [])
        offsets = tuple(dict.fromkeys((mention.start, mention.end) for mention in mentions))
        return Group(name, mentions[0].label if mentions else "", offsets, linked=True)

    def link(self, head: str, label: str, tail: str, place: str, report: Report) -> Link:
        if not (head and label and tail):
            raise DocRelError(f"{place}: a relation lacks its label or an ID. Fill it in.")
        link = Link(self.group(head), label, self.group(tail))
        if not (link.head.mentions and link.tail.mentions):
            report.note("Relations with an entity that is never mentioned", place)
        return link
