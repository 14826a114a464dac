"""INCEpTION's exports: UIMA CAS as XMI, beside its TypeSystem.xml, or as JSON."""

import io
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import DocRelError, missing_extra
from .files.source import Source
from .layers import Annotation, Layer, annotate_with_layers
from .record import Record

_NEEDS = "to be an export as UIMA CAS XMI (XML 1.0) or UIMA CAS JSON"
_RANGES = {str: "String", bool: "Boolean", int: "Integer"}


def read(source: Source) -> Iterator[Record]:
    items = [(str(source.path), source.text(newline=""))]
    return source.records(items, lambda text, place: _record(source, text, place), _NEEDS)


def _record(source: Source, saved: str, place: str) -> Record:
    cas = _load(source, saved)
    types, every = cas.typesystem, cas.select_all_annotations()
    titles = (own.documentTitle for own in every if own.type.short_name == "DocumentMetaData")
    record = Record(next(titles, None) or source.stem, cas.sofa_string or "")
    layers = {
        own.name: Layer(own.name, _text_features(types, own), bool(own.get_feature("Governor")))
        for own in types.get_types(built_in=True)
    }
    annotations = {own.xmiID: Annotation(own.begin, own.end) for own in every}
    for own in every:
        layer, annotation = layers[own.type.name], annotations[own.xmiID]
        annotation.values = {name: _elements(own.get(name)) for name in layer.features}
        annotation.slots = [(role, annotations[to.xmiID]) for role, to in _slots(own)]
        if layer.is_relation:
            annotation.ends = annotations[own.Governor.xmiID], annotations[own.Dependent.xmiID]
        layer.annotations.append(annotation)
    return annotate_with_layers(record, [*layers.values()], source, place)


def _text_features(types: Any, layer: Any) -> list[str]:
    def holds_text(name: str) -> bool:
        return name == "uima.cas.StringArray" or types.subsumes("uima.cas.String", name)

    return [own.name for own in layer.all_features if holds_text(own.rangeType.name)]


def _slots(annotation: Any) -> Iterator[tuple[str, Any]]:
    """Yield each filled slot's role and target. One without a role goes by its feature."""
    for feature in annotation.type.all_features:
        if feature.rangeType.name == "uima.cas.FSArray":
            for link in _elements(annotation.get(feature.name)):
                if target := getattr(link, "target", None):
                    yield getattr(link, "role", None) or feature.name, target


def _elements(value: Any) -> list[Any]:
    return [own for own in getattr(value, "elements", [value]) or () if own]


def _load(source: Source, saved: str) -> Any:
    try:
        import cassis
    except ImportError as error:
        raise missing_extra("Reading INCEpTION's exports", "inception", error) from error
    try:
        if not saved.lstrip().startswith("<"):
            return cassis.load_cas_from_json(_with_all_types(saved))
        beside = (p for p in source.path.parent.iterdir() if p.name.casefold() == "typesystem.xml")
        if not (types := next(beside, None)):
            raise DocRelError(f"{source.path}: put the export's TypeSystem.xml beside this file.")
        typesystem = cassis.load_typesystem(_xml(source.beside(types.name).text(), types))
        return cassis.load_cas_from_xmi(_xml(saved, source.path), typesystem)
    except DocRelError:
        raise
    except Exception as error:  # cassis raises plain Exceptions, and lxml's
        raise ValueError(error) from error


def _with_all_types(saved: str) -> str:
    """Some exports use DKPro's types, such as Sentence, without declaring them."""
    cas = json.loads(saved)
    declared = cas.setdefault("%TYPES", {})
    structures = cas["%FEATURE_STRUCTURES"]
    missing: dict[str, dict] = defaultdict(dict)
    for own in structures.values() if isinstance(structures, dict) else structures:
        if own["%TYPE"].startswith("de.tudarmstadt.") and own["%TYPE"] not in declared:
            missing[own["%TYPE"]] |= own
    for name, example in missing.items():
        parent = "uima.tcas.Annotation" if "end" in example else "uima.cas.TOP"
        declared[name] = {"%NAME": name, "%SUPER_TYPE": parent}
        for key in example.keys() - {"%ID", "%TYPE", "@sofa", "begin", "end"}:
            kind = "TOP" if key[0] == "@" else _RANGES.get(type(example[key]), "Double")
            feature = key.removeprefix("@")
            declared[name][feature] = {"%NAME": feature, "%RANGE": f"uima.cas.{kind}"}
    return json.dumps(cas)


def _xml(text: str, path: Path) -> io.BytesIO:
    # An entity could name a file of this machine, which lxml would read into the text.
    if "<!DOCTYPE" in text:
        raise DocRelError(f"{path}: INCEpTION writes no DOCTYPE. Remove it, or export again.")
    return io.BytesIO(re.sub(r"^<\?xml.*?\?>", "", text).encode())
