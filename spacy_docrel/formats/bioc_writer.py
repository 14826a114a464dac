"""Writing BioC, as XML or JSON, in BioRED's dialect. Offsets count characters."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from ..document.identifiers import written_id
from .bioc_reader import EVIDENCE, UNANNOTATED
from .concepts import join_ids
from .files.json_objects import Json
from .files.opening import NOT_XML, create_text, format_suffix
from .record import Record
from .regions import Region, Regions
from .report import Report

_HEADER = {"source": "spacy-docrel", "date": "", "key": ""}
_ATTRIBUTES = ("annotation", "relation", "location", "node")


def write(records: Iterable[Record], path: Path, report: Report) -> None:
    documents = map(_document, records)
    with create_text(path) as file:
        if "json" in format_suffix(path):
            file.write(json.dumps(_HEADER | {"infons": {}})[:-1] + ', "documents": [')
            for number, document in enumerate(documents):
                file.write(",\n"[not number :] + json.dumps(document, ensure_ascii=False))
            file.write("\n]}\n")
            return
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        file.write('<!DOCTYPE collection SYSTEM "BioC.dtd">\n<collection>')
        file.writelines(f"<{tag}>{value}</{tag}>" for tag, value in _HEADER.items())
        for document in documents:
            xml, n_replaced = NOT_XML.subn(" ", tostring(_as_xml("document", document), "unicode"))
            if n_replaced:
                report.note("Documents whose control characters became spaces", document["id"])
            file.write("\n" + xml.replace("\r", "&#13;"))
        file.write("\n</collection>\n")


def _document(record: Record) -> Json:
    regions = Regions(record)
    names = {region: str(number) for number, region in enumerate(regions.ids)}
    passages = _passages(record, regions)
    starts = [passage["offset"] for passage in passages]
    for region, ids in regions.ids.items():
        annotation = {
            "id": names[region],
            "infons": {"type": region.label, "identifier": join_ids(ids) or "-"},
            "locations": [{"offset": region.start, "length": region.end - region.start}],
            "text": record.text[region.start : region.end],
        }
        passages[bisect_right(starts, region.start) - 1]["annotations"].append(annotation)
    relations = list(_relations(record, regions, names))
    infons = record.metadata | ({UNANNOTATED: "true"} if record.relations is None else {})
    return {"id": record.id, "infons": infons, "passages": passages, "relations": relations}


def _passages(record: Record, regions: Regions) -> list[Json]:
    """Keep the passages that were read. Otherwise each line is one, unless a mention goes on."""
    text, sections = record.text, dict(record.details.get("bioc", {}).get("passages", ()))
    if not sections:
        inside = {at for start, end, _ in regions.ids for at in range(start + 1, end + 1)}
        ends = (match.end() for match in re.finditer(r"(?<=[^\n])\n(?=.|\n)", text))
        starts = [0, *(start for start in ends if start not in inside)]
        kinds = ["title", "abstract"] if len(starts) == 2 else ["paragraph"] * len(starts)
        sections = {start: {"type": kind} for start, kind in zip(starts, kinds, strict=True)}
    return [
        {
            "infons": sections[start],
            "offset": start,
            "text": text[start : after - 1],
            "sentences": [],
            "annotations": [],
            "relations": [],
        }
        for start, after in zip(sections, [*sections, len(text) + 1][1:], strict=True)
    ]


def _relations(record: Record, regions: Regions, names: dict[Region, str]) -> Iterator[Json]:
    novel = {tuple(row[:3]): row[3] for row in record.details.get("bioc", {}).get("novel", ())}
    for number, relation in enumerate(record.relations or ()):
        infons, nodes = {"type": relation.label}, []
        if relation.head.mentions and relation.tail.mentions:
            ends = zip(regions.ends(relation), ("Arg1", "Arg2"), strict=True)
            nodes = [{"refid": names[region], "role": role} for region, role in ends]
        if not nodes or (relation.head.linked and relation.tail.linked):
            infons |= {"entity1": written_id(relation.head), "entity2": written_id(relation.tail)}
        if relation.score is not None:
            infons["score"] = f"{relation.score:.4f}"
        elif novelty := novel.get((relation.head.id, relation.label, relation.tail.id)):
            infons["novel"] = novelty
        if relation.evidence:
            infons[EVIDENCE] = json.dumps(relation.evidence)
        yield {"id": f"R{number}", "infons": infons, "nodes": nodes}


def _as_xml(tag: str, fields: Json) -> Element:
    element = Element(tag)
    for key, value in fields.items():
        if key == "infons":
            for name, text in value.items():
                SubElement(element, "infon", key=name).text = text
        elif isinstance(value, list):
            element.extend([_as_xml(key.removesuffix("s"), item) for item in value])
        elif tag in _ATTRIBUTES and key != "text":
            element.set(key, str(value))
        else:
            SubElement(element, key).text = str(value)
    return element
