"""Annotation tools link stretches of text. This is how a relation between entities is written for
them, and how it is restored."""

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

from ..annotation import Group, Link, Mention, Offsets, bare_id, group_of_one
from ..mentions import is_linked
from ..sentences import Sentences
from .concepts import Concepts
from .offsets import check_offsets
from .record import Record
from .report import Report


class Region(NamedTuple):
    start: int
    end: int
    label: str


def closest_mentions(link: Link) -> tuple[Offsets, Offsets]:
    """Prefer those in the evidence. A mention is linked to itself only if there is no other."""

    def cost(pair: tuple[Offsets, Offsets]) -> tuple[bool, int, int]:
        inside = sum(any(a <= start < b for a, b in link.evidence) for start, _ in pair)
        return pair[0] == pair[1], -inside, abs(pair[0][0] - pair[1][0])

    return min(product(link.head.mentions, link.tail.mentions), key=cost)


def with_evidence(link: Link, sentences: Sentences) -> Link:
    """A link that has no evidence gets the sentences in which its entities come closest."""
    if link.evidence or not (link.head.mentions and link.tail.mentions):
        return link
    numbers = {sentences.index(start) for start, _ in closest_mentions(link)}
    return link._replace(evidence=tuple(sentences.offsets[number] for number in sorted(numbers)))


def mentioned_links(record: Record, report: Report) -> Iterator[Link]:
    for link in record.links or ():
        if link.head.mentions and link.tail.mentions:
            yield link
        else:
            report.note("Relations left out, as the format needs a mention of each end", record.id)


class Regions:
    """A record's mentions, with one region for all the IDs of a composite mention.

    `name_of` says under which ID, if any, an entity of a relation is to be written.
    """

    def __init__(
        self, record: Record, name_of: Callable[[Group], str] = lambda g: g.id if g.linked else ""
    ) -> None:
        # Each region's IDs, under the form in which they are compared.
        self._ids: dict[Region, dict[str, str]] = {}
        for start, end, label, kb_id, _ in record.mentions:
            self._ids.setdefault(Region(start, end, label), {})[bare_id(kb_id)] = kb_id
        self._by_place = {region[:2]: region for region in self._ids}
        for group in dict.fromkeys(g for k in record.links or () for g in (k.head, k.tail)):
            name = name_of(group)
            for offsets in group.mentions:
                self._ids[self._find(offsets, group)].setdefault(bare_id(name), name)
        self.ids = {region: list(filter(None, own.values())) for region, own in self._ids.items()}

    def ends(self, link: Link) -> tuple[Region, Region]:
        head, tail = closest_mentions(link)
        return self._find(head, link.head), self._find(tail, link.tail)

    def _find(self, offsets: Offsets, group: Group) -> Region:
        region = Region(*offsets, group.label)
        return region if region in self._ids else self._by_place[offsets]


def extras_of(link: Link) -> dict[str, Any]:
    """Return what a link between two regions does not say."""
    extras = {
        "head_id": link.head.id if link.head.linked else None,
        "tail_id": link.tail.id if link.tail.linked else None,
        "score": link.score,
        "evidence": list(link.evidence) or None,
    }
    return {key: value for key, value in extras.items() if value is not None}


class Restorer:
    """Makes links between regions into those of a record that has its mentions."""

    def __init__(self, record: Record) -> None:
        self.text, self.concepts = record.text, Concepts(record.mentions)

    def link(self, head: Region, label: str, tail: Region, extras: Mapping[str, Any]) -> Link:
        link = Link(
            self._group(head, extras.get("head_id")),
            label,
            self._group(tail, extras.get("tail_id")),
        )
        return self.with_extras(link, extras)

    def with_extras(self, link: Link, extras: Mapping[str, Any]) -> Link:
        evidence = tuple((int(start), int(end)) for start, end in extras.get("evidence", ()))
        if not all(0 <= start < end <= len(self.text) for start, end in evidence):
            raise ValueError("a relation's evidence is not in the text")
        score = extras.get("score")
        if score is not None and not math.isfinite(score := float(score)):
            raise ValueError("a relation's score is not a number")
        return link._replace(score=score, evidence=evidence)

    def _group(self, region: Region, kb_id: str | None) -> Group:
        # Whoever corrected the document may have given the region another ID.
        if kb_id and region[:2] in (concept := self.concepts.group(kb_id)).mentions:
            return concept
        group = group_of_one(Mention(*region))
        return (
            group if self.text[region.start : region.end].strip() else group._replace(mentions=())
        )


def add_region(
    record: Record, region: Region, claimed: str, kb_ids: list[str], place: str, report: Report
) -> Region:
    """Add the region's mentions to the record, and return it with its true offsets."""
    start, end, label = region
    if 0 <= start <= end <= len(record.text) and not (claimed + record.text[start:end]).strip():
        report.note("Regions of only white space, whose relations have no mention there", place)
        return region
    region = Region(*check_offsets(record.text, (start, end), claimed, place, report), label)
    record.mentions += mentions_of(region, kb_ids)
    return region


def mentions_of(region: Region, kb_ids: list[str], name: str = "") -> list[Mention]:
    linked = [kb_id for kb_id in map(str.strip, kb_ids) if is_linked(kb_id)]
    return [Mention(*region, kb_id, name) for kb_id in linked or [""]]
