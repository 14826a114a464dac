"""Reading BioC, as XML or JSON, in the dialects of CDR, BioRED and PubTator3."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ..document.annotation import Offsets, Relation
from ..errors import DocRelError
from .concepts import Argument, NamedIds
from .files.json_objects import Json, integer, json_objects, string
from .files.source import Source
from .files.xml_elements import xml_elements
from .literature.articles import bibliographic
from .offsets import StaleRows, are_fragments, check_fragments, same_text
from .record import Record
from .regions import Region, Restorer, mentions_of
from .report import Report
from .standoff import STALE_RELATIONS

EVIDENCE, UNANNOTATED = "evidence_offsets", "relations_not_annotated"
_NEEDS = "an `id` and `passages`, whose annotations have a `type` infon, `text` and `locations`"
_ID_INFONS = ("identifier", "mesh", "concept_id", "cui", "id", "omim", "ncbi gene")
_ARGUMENT_INFONS = (("entity1", "entity2"), ("role1", "role2"), ("Chemical", "Disease"))
_LISTS = ("passage", "sentence", "annotation", "location", "relation", "node")


class _Piece(NamedTuple):
    """A passage or a sentence. Files leave gaps of any size between them, and we leave one."""

    offset: int  # in the file
    start: int  # in our text
    text: str


def read(source: Source) -> Iterator[Record]:
    if source.start().lstrip().startswith("<"):
        elements = xml_elements(source, ["document"])
        return source.records(
            elements, lambda xml, place: _record(source.report, _as_json(xml), place), _NEEDS
        )
    objects = json_objects(source, ["passages"], max_lists=2)
    return source.records(objects, partial(_record, source.report), _NEEDS)


def _as_json(element: Element) -> Json:
    fields: Json = {"infons": {}, **element.attrib}
    for child in element:
        if child.tag == "infon":
            fields["infons"][child.get("key")] = child.text or ""
        elif child.tag in _LISTS:
            fields.setdefault(f"{child.tag}s", []).append(_as_json(child))
        else:
            fields[child.tag] = "".join(child.itertext())
    return fields


def _record(report: Report, document: Json, place: str) -> Record:
    every = document.get("passages") or []
    # The titles of other papers are not what this one claims.
    passages = [own for own in every if _infons(own).get("section_type") != "REF"]
    text, pieces, sections = _lay_out(passages)
    record = _described(document, text)
    place = f"{place} ({record.id})"
    if len(passages) < len(every):
        report.note("Documents whose list of references was skipped", place)
    levels = [document, *passages, *(s for p in passages for s in p.get("sentences") or ())]
    stated = [relation for level in levels for relation in level.get("relations") or ()]
    named = NamedIds(argument.id for relation in stated for argument in _arguments(relation))
    annotations = [a for level in levels for a in level.get("annotations") or ()]
    has_composites = any(_role(annotation) == "CompositeMention" for annotation in annotations)
    regions: dict[str, Region] = {}
    with StaleRows(len(annotations), report) as stale:
        for annotation in annotations:
            if has_composites and _role(annotation) == "IndividualMention":
                report.note("Parts of a composite mention read as the whole", place)
                continue
            name, label = str(annotation.get("id")), string(annotation["infons"]["type"]).strip()
            with stale.skipping(place):
                region = Region(*_offsets(annotation, text, pieces, place, report), label)
                ids = named.of_mention(_identifier(annotation["infons"]))
                regions[name] = region
                record.mentions += mentions_of(region, ids)
    restorer = Restorer(record)
    record.relations, kept = [], []
    for fields in stated:
        for relation in _relations(fields, regions, restorer, place, report):
            record.relations.append(relation)
            if novel := fields["infons"].get("novel"):
                kept.append((relation.head.id, relation.label, relation.tail.id, string(novel)))
    if record.metadata.pop(UNANNOTATED, None) and not record.relations:
        record.relations = None
    record.details = {"bioc": {"passages": sections, "novel": kept}}
    return record


def _described(document: Json, text: str) -> Record:
    """In full text from PubTator3 and PMC, `id` is the article's number in PMC."""
    front = _infons(next(iter(document.get("passages") or ()), {}))
    name, pmc = string(str(document["id"])).strip(), document.get("pmcid")
    pmc = f"PMC{str(pmc or front.get('article-id_pmc', '')).removeprefix('PMC')}"
    pmid = string(str(document.get("pmid") or front.get("article-id_pmid", "")))
    is_full_text = pmid and name in (pmc, pmc.removeprefix("PMC"))
    # An abstract's `journal` infon is its whole citation.
    citation = front.get("journal", "")
    metadata = bibliographic(
        year=front.get("year") or str(document.get("date") or ""),
        journal=string(document.get("journal") or re.split("[.;]", citation)[0]),
        doi=front.get("article-id_doi") or citation,
        pmcid=string(pmc) if is_full_text else "",
    )
    own = {key: value for key, value in _infons(document).items() if value.strip()}
    return Record(pmid if is_full_text else name, text, metadata=metadata | own)


def _infons(part: Json) -> dict[str, str]:
    infons = part.get("infons") or {}
    return {string(key): string(str(own)) for key, own in infons.items() if own is not None}


def _lay_out(passages: list[Json]) -> tuple[str, list[_Piece], list[tuple[int, Json]]]:
    """Return the text, with a passage on each line. Add each passage's start and infons."""
    parts: list[str] = []
    pieces, sections, length = [], [], 0
    for passage in passages:
        own = [passage] if passage.get("text") else passage.get("sentences") or []
        for number, piece in enumerate(piece for piece in own if piece.get("text")):
            gap = "" if not parts else " " if number else "\n"
            pieces.append(
                _Piece(integer(piece["offset"]), length + len(gap), string(piece["text"]))
            )
            parts += [gap, piece["text"]]
            length += len(gap) + len(piece["text"])
            if not number:
                sections.append((pieces[-1].start, _infons(passage)))
    return "".join(parts), sorted(pieces), sections


def _role(annotation: Json) -> str | None:
    return annotation["infons"].get("CompositeRole")


def _identifier(infons: Json) -> str:
    folded = {key.casefold(): value for key, value in infons.items()}
    return string(str(next(filter(None, map(folded.get, _ID_INFONS)), ""))).strip()


def _offsets(
    annotation: Json, text: str, pieces: list[_Piece], place: str, report: Report
) -> Offsets:
    locations = [(integer(at["offset"]), integer(at["length"])) for at in annotation["locations"]]
    claimed = string(annotation["text"])
    piece = pieces[max(bisect_right(pieces, min(locations)[0], key=lambda p: p.offset) - 1, 0)]
    within = [(at - piece.offset, at - piece.offset + length) for at, length in locations]
    parts = [(piece.start + start, piece.start + end) for start, end in within]

    def fit(parts: list[Offsets]) -> bool:
        return same_text(text[slice(*parts[0])], claimed) or are_fragments(text, parts, claimed)

    if text[slice(*parts[0])] != claimed and not piece.text.isascii():
        raw = piece.text.encode()
        counted = [[len(raw[:at].decode(errors="ignore")) for at in part] for part in within]
        from_bytes = [(piece.start + start, piece.start + end) for start, end in counted]
        parts = from_bytes if fit(from_bytes) and not are_fragments(text, parts, claimed) else parts
    parts = check_fragments(text, parts, claimed, place, report)
    return parts[0][0], parts[-1][1]


def _arguments(relation: Json) -> list[Argument]:
    infons = relation["infons"]
    for keys in _ARGUMENT_INFONS:
        if all(key in infons for key in keys):
            return [_argument(infons[key], key) for key in keys]
    return []


def _argument(value: Json | str, key: str) -> Argument:
    if isinstance(value, dict):
        return Argument(string(str(value["identifier"] or "")), string(value.get("type") or ""))
    # PubTator3's XML has "Disease|MESH:D010024".
    label, bar, name = string(value).partition("|")
    return (
        Argument(name.strip(), label) if bar and key.startswith("role") else Argument(value.strip())
    )


def _relations(
    fields: Json, regions: dict[str, Region], restorer: Restorer, place: str, report: Report
) -> Iterator[Relation]:
    infons, nodes = fields["infons"], fields.get("nodes") or []
    label = string(infons.get("type") or infons.get("relation") or infons["relation type"])
    extras = {"score": infons.get("score"), "evidence": json.loads(infons.get(EVIDENCE, "[]"))}
    if arguments := _arguments(fields):
        # Without types of their own, the arguments have those of the annotations that they name.
        by_role = {node.get("role"): regions.get(str(node.get("refid"))) for node in nodes}
        head, tail = (
            argument._replace(label=region.label) if (region := by_role.get(role)) else argument
            for argument, role in zip(arguments, ("Arg1", "Arg2"), strict=True)
        )
        relation = restorer.concepts.relation(head, label, tail, place, report)
        yield restorer.with_extras(relation, extras)
        return
    if len(nodes) < 2:
        raise DocRelError(
            f"{place}: relation {fields.get('id')} needs two nodes that name annotations, or "
            "IDs in the infons entity1 and entity2. Correct or remove it."
        )
    first, *others = nodes[::-1] if nodes[0].get("role") == "Arg2" and len(nodes) == 2 else nodes
    if len(others) > 1:
        report.note("Relations of several nodes read as one from the first to each role", place)
    for other in others:
        name = label if len(others) == 1 else f"{label}:{string(other['role'])}"
        source, target = (regions.get(str(node["refid"])) for node in (first, other))
        if source and target:
            yield restorer.relation(source, name, target, extras)
        else:
            report.note(STALE_RELATIONS, place)
