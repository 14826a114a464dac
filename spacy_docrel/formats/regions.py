"""Annotation tools link stretches of text. This is how a relation between entities is written for
them, and how it is restored."""

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

from ..document.annotation import Entity, Mention, Offsets, Relation, entity_of
from ..document.identifiers import bare_id, has_id, written_id
from ..document.sentences import Sentences
from .concepts import Concepts
from .offsets import check_offsets
from .record import Record
from .report import Report


class Region(NamedTuple):
    start: int
    end: int
    label: str


def closest_mentions(relation: Relation) -> tuple[Offsets, Offsets]:
    """Prefer those in the evidence. A mention is linked to itself only if there is no other."""

    def cost(pair: tuple[Offsets, Offsets]) -> tuple[bool, int, int]:
        inside = sum(any(a <= start < b for a, b in relation.evidence) for start, _ in pair)
        return pair[0] == pair[1], -inside, abs(pair[0][0] - pair[1][0])

    return min(product(relation.head.mentions, relation.tail.mentions), key=cost)


def with_evidence(relation: Relation, sentences: Sentences) -> Relation:
    """A relation that has no evidence gets the sentences in which its entities come closest."""
    if relation.evidence or not (relation.head.mentions and relation.tail.mentions):
        return relation
    numbers = {sentences.index(start) for start, _ in closest_mentions(relation)}
    return relation._replace(
        evidence=tuple(sentences.offsets[number] for number in sorted(numbers))
    )


def mentioned_relations(record: Record, report: Report) -> Iterator[Relation]:
    for relation in record.relations or ():
        if relation.head.mentions and relation.tail.mentions:
            yield relation
        else:
            report.note("Relations left out, as the format needs a mention of each end", record.id)


class Regions:
    """A record's mentions, with one region for all the IDs of a composite mention.

    `name_of` says under which ID, if any, an entity of a relation is to be written.
    """

    def __init__(
        self, record: Record, name_of: Callable[[Entity], str] = lambda e: e.id if e.linked else ""
    ) -> None:
        # Each region's IDs, under the form in which they are compared.
        self._ids: dict[Region, dict[str, str]] = {}
        for start, end, label, kb_id, _ in record.mentions:
            self._ids.setdefault(Region(start, end, label), {})[bare_id(kb_id)] = kb_id
        self._by_place = {region[:2]: region for region in self._ids}
        for entity in dict.fromkeys(e for r in record.relations or () for e in (r.head, r.tail)):
            name = name_of(entity)
            for offsets in entity.mentions:
                self._ids[self._find(offsets, entity)].setdefault(bare_id(name), name)
        self.ids = {region: list(filter(None, own.values())) for region, own in self._ids.items()}

    def ends(self, relation: Relation) -> tuple[Region, Region]:
        head, tail = closest_mentions(relation)
        return self._find(head, relation.head), self._find(tail, relation.tail)

    def _find(self, offsets: Offsets, entity: Entity) -> Region:
        region = Region(*offsets, entity.label)
        return region if region in self._ids else self._by_place[offsets]


def extras_of(relation: Relation) -> dict[str, Any]:
    """Return what a link between two regions does not say."""
    extras = {
        "head_id": id_of_whole(relation.head),
        "tail_id": id_of_whole(relation.tail),
        "score": relation.score,
        "evidence": list(relation.evidence) or None,
    }
    return {key: value for key, value in extras.items() if value is not None}


def id_of_whole(entity: Entity) -> str | None:
    """Return the ID under which the entity is more than one of its mentions, if it is."""
    return written_id(entity) if entity.linked or len(entity.mentions) > 1 else None


class Restorer:
    """Makes links between regions into the relations of a record that has its mentions."""

    def __init__(self, record: Record) -> None:
        self.text, self.concepts = record.text, Concepts(record.mentions)

    def relation(
        self, head: Region, label: str, tail: Region, extras: Mapping[str, Any]
    ) -> Relation:
        relation = Relation(
            self._entity(head, extras.get("head_id")),
            label,
            self._entity(tail, extras.get("tail_id")),
        )
        return self.with_extras(relation, extras)

    def with_extras(self, relation: Relation, extras: Mapping[str, Any]) -> Relation:
        evidence = tuple((int(start), int(end)) for start, end in extras.get("evidence", ()))
        if not all(0 <= start < end <= len(self.text) for start, end in evidence):
            raise ValueError("a relation's evidence is not in the text")
        score = extras.get("score")
        if score is not None and not math.isfinite(score := float(score)):
            raise ValueError("a relation's score is not a number")
        return relation._replace(score=score, evidence=evidence)

    def _entity(self, region: Region, kb_id: str | None) -> Entity:
        # Whoever corrected the document may have given the region another ID.
        if kb_id and region[:2] in (concept := self.concepts.entity(kb_id, region.label)).mentions:
            return concept
        entity = entity_of(Mention(*region))
        return (
            entity if self.text[region.start : region.end].strip() else entity._replace(mentions=())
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
    ids = [kb_id for kb_id in map(str.strip, kb_ids) if has_id(kb_id)]
    return [Mention(*region, kb_id, name) for kb_id in ids or [""]]
