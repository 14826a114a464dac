"""INCEpTION's exports: UIMA CAS as XMI, beside its TypeSystem.xml, or as JSON."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..errors import DocRelError, missing_extra
from .files.source import Source
from .record import Record
from .regions import Region, Restorer, add_region

_NEEDS = "to be an export as UIMA CAS XMI (XML 1.0) or UIMA CAS JSON"
_ENTITY_LAYER = re.compile(r"(webanno\.)?custom\.|.*\.NamedEntity$")
_ID_FEATURE = "identifier"


def read(source: Source) -> Iterator[Record]:
    items = [(str(source.path), source.text(newline=""))]
    return source.records(items, lambda text, place: _record(source, text, place), _NEEDS)


def project_files(folder: Path, files: Sequence[Path]) -> list[Path]:
    """Of a whole project's export, take each document as curated, or else as annotated."""
    curated = {file.parent.name for file in files if file.parent.parent == folder / "curation"}
    return [
        file
        for file in files
        if file.parent.parent
        == folder / ("curation" if file.parent.name in curated else "annotation")
        and file.stem != "INITIAL_CAS"
    ]


def _record(source: Source, saved: str, place: str) -> Record:
    cas = _load(source, saved)
    layers = defaultdict(list)
    for annotation in cas.select_all_annotations():
        layers[annotation.type.name].append(annotation)
    titles = (own[0].documentTitle for n, own in layers.items() if n.endswith(".DocumentMetaData"))
    record = Record(next(titles, None) or source.stem, cas.sofa_string or "")
    wanted = dict(layer.partition(":")[::2] for layer in source.options.layers)
    known = {t.short_name: t for t in cas.typesystem.get_types() if _ENTITY_LAYER.match(t.name)}
    if unknown := sorted(wanted.keys() - known.keys()):
        raise DocRelError(f"{place}: there is no layer {unknown[0]}. Choose from: {sorted(known)}.")
    relations = {name for name, layer in known.items() if layer.get_feature("Governor")}

    def used(names: set[str]) -> list[str]:
        return sorted(name for name in names & wanted.keys() or names if known[name].name in layers)

    if len(chosen := used(relations)) > 1 and not relations & wanted.keys():
        raise DocRelError(f"{place}: name the layers of relations with --layer, from: {chosen}.")
    regions = {}
    for name in used(known.keys() - relations):
        annotations = layers[known[name].name]
        feature = _label_feature(known[name], annotations, wanted.get(name), place)
        for annotation in annotations:
            region = Region(annotation.begin, annotation.end, _value(annotation, feature) or name)
            covered, kb_ids = (
                record.text[region.start : region.end],
                [_value(annotation, _ID_FEATURE)],
            )
            regions[annotation.xmiID] = add_region(
                record, region, covered, kb_ids, place, source.report
            )
    restorer, record.relations = Restorer(record), []
    for name in chosen:
        annotations = layers[known[name].name]
        feature = _label_feature(known[name], annotations, wanted.get(name), place)
        for relation in annotations:
            head, tail = (regions.get(end.xmiID) for end in (relation.Governor, relation.Dependent))
            if not (head and tail):
                layer = relation.Governor.type.short_name
                raise DocRelError(f"{place}: {name} links the layer {layer}. Add it with --layer.")
            if not (label := _value(relation, feature)):
                source.report.note(f"Relations without a label, read as {name!r}", place)
            record.relations.append(restorer.relation(head, label or name, tail, {}))
    return record


def _load(source: Source, saved: str) -> Any:
    try:
        import cassis
    except ImportError as error:
        raise missing_extra("Reading INCEpTION's exports", "inception", error) from error
    try:
        if not saved.lstrip().startswith("<"):
            return cassis.load_cas_from_json(saved)
        beside = (p for p in source.path.parent.iterdir() if p.name.casefold() == "typesystem.xml")
        if not (types := next(beside, None)):
            raise DocRelError(f"{source.path}: put the export's TypeSystem.xml beside this file.")
        typesystem = cassis.load_typesystem(_xml(source.beside(types.name).text(), types))
        return cassis.load_cas_from_xmi(_xml(saved, source.path), typesystem)
    except DocRelError:
        raise
    except Exception as error:  # cassis raises plain Exceptions, and lxml's
        raise ValueError(error) from error


def _xml(text: str, path: Path) -> io.BytesIO:
    # An entity could name a file of this machine, which lxml would read into the text.
    if "<!DOCTYPE" in text:
        raise DocRelError(f"{path}: INCEpTION writes no DOCTYPE. Remove it, or export again.")
    return io.BytesIO(re.sub(r"^<\?xml.*?\?>", "", text).encode())


def _label_feature(layer: Any, annotations: list[Any], wanted: str | None, place: str) -> str:
    names = [
        feature.name
        for feature in layer.all_features
        if feature.rangeType.name == "uima.cas.String" and feature.name != _ID_FEATURE
    ]
    if wanted and wanted in names:
        return wanted
    filled = [name for name in names if any(_value(own, name) for own in annotations)]
    if wanted or len(filled) > 1:
        choices = ", ".join(f"{layer.short_name}:{name}" for name in names)
        raise DocRelError(f"{place}: name the feature that has the label with --layer: {choices}.")
    return filled[0] if filled else ""


def _value(annotation: Any, feature: str) -> str:
    return getattr(annotation, feature, None) or ""
