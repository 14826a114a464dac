"""INCEpTION and WebAnno keep annotations in layers, which each project names as it likes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..errors import DocRelError
from .files.source import Source
from .record import Record
from .standoff import Link, Marked, annotate

_READ_BY_DEFAULT = re.compile(r"(webanno\.)?custom\.|.*\.NamedEntity$")
_NO_ANNOTATION = re.compile(r".*\.(segmentation|metadata)\.|uima\.")
_ID_FEATURE = "identifier"


@dataclass(eq=False)
class Annotation:
    start: int
    end: int
    values: dict[str, list[str]] = field(default_factory=dict)  # by feature
    # A span may have slots, each with a role. A relation has a head and a tail.
    slots: list[tuple[str, "Annotation"]] = field(default_factory=list)
    ends: tuple["Annotation", "Annotation"] | None = None


@dataclass(eq=False)
class Layer:
    type_name: str
    features: list[str]  # those that hold text
    is_relation: bool
    annotations: list[Annotation] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.type_name.rpartition(".")[2]


def annotate_with_layers(
    record: Record, layers: Sequence[Layer], source: Source, place: str
) -> Record:
    wanted = dict(layer.partition(":")[::2] for layer in source.options.layers)
    chosen = _chosen_layers(layers, wanted, source, place)
    labels = {
        annotation: own
        for layer in chosen
        for annotation, own in _labels(layer, wanted.get(layer.name), source, place)
    }
    marked = [
        Marked(own, [(own.start, own.end)], label, None, own.values.get(_ID_FEATURE, ()))
        for own in labels
        for label in (labels[own] if own.ends is None else ())
    ]
    links = [
        Link(own.ends[0], label, own.ends[1]) for own in labels if own.ends for label in labels[own]
    ]
    links += [Link(own, role, target) for own in labels for role, target in own.slots]
    linked = {end for link in links for end in (link.head, link.tail)}
    for layer in (layer for layer in layers if layer not in chosen):
        if not linked.isdisjoint(layer.annotations):
            raise DocRelError(
                f"{place}: relations link the layer {layer.name}. Add it with --layer."
            )
    return annotate(record, marked, links, place, source.report)


def _chosen_layers(
    layers: Sequence[Layer], wanted: dict[str, str], source: Source, place: str
) -> list[Layer]:
    usual = [own for own in layers if _READ_BY_DEFAULT.match(own.type_name)]
    for name in sorted(wanted.keys() - {own.name for own in layers}):
        # A file may declare only the layers that it uses.
        if any(own.is_relation for own in usual):
            names = sorted(own.name for own in usual)
            raise DocRelError(f"{place}: there is no layer {name}. Choose from: {names}.")
        source.report.note(f"Documents without the layer {name}", place)
    chosen = []
    for is_relation in (False, True):
        asked = [own for own in layers if own.name in wanted and own.is_relation == is_relation]
        used = [own for own in usual if own.annotations and own.is_relation == is_relation]
        if is_relation and not asked and len(used) > 1:
            names = sorted(own.name for own in used)
            raise DocRelError(f"{place}: name the layers of relations with --layer, from: {names}.")
        chosen += asked or used
    for own in (own for own in layers if own.annotations and own not in chosen):
        if not wanted and not _NO_ANNOTATION.match(own.type_name):
            source.report.note(f"Documents whose layer {own.name} was skipped", place)
    return chosen


def _labels(
    layer: Layer, feature: str | None, source: Source, place: str
) -> Iterator[tuple[Annotation, list[str]]]:
    names = [name for name in layer.features if name != _ID_FEATURE]
    filled = [name for name in names if any(own.values.get(name) for own in layer.annotations)]
    if feature not in names if feature else len(filled) > 1:
        choices = ", ".join(f"{layer.name}:{name}" for name in names)
        raise DocRelError(f"{place}: name the feature that has the label with --layer: {choices}.")
    for annotation in layer.annotations:
        labels = annotation.values.get(feature or "".join(filled))
        if layer.is_relation and not labels:
            source.report.note(f"Relations without a label, read as {layer.name!r}", place)
        yield annotation, labels or [layer.name]
