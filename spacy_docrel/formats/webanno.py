"""WebAnno TSV 3, which INCEpTION exports too: a row for each token, a column for each feature."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest

from ..errors import DocRelError
from .files.source import Source
from .layers import Annotation, Layer, annotate_with_layers
from .offsets import from_utf16
from .record import Record
from .standoff import STALE_RELATIONS, laid_out

_NEEDS = "the layers in its header, and rows with a column for each of their features"
_TEXT, _SLOT, _BASE = "#Text=", "ROLE_", "BT_"
_TOKEN = re.compile(r"\d+-[\d.]+ *\t *\d+-\d+ *\t")
# Annotations that share a token, or that have several, are told apart by a number in brackets.
_NUMBERED = re.compile(r"(?s)(.*?)(?:(?<!\\)\[(\d+)(?:_(\d+))?])?")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}


@dataclass
class _Columns:
    """A layer, with the names of its columns."""

    layer: Layer
    names: list[str]


def read(source: Source) -> Iterator[Record]:
    if not source.start().startswith("#FORMAT=WebAnno TSV 3"):
        raise DocRelError(f"{source.path}: this is not WebAnno TSV 3. Export it as that.")
    items = [(str(source.path), source.text())]
    return source.records(items, lambda saved, place: _record(source, saved, place), _NEEDS)


def _record(source: Source, saved: str, place: str) -> Record:
    lines = saved.split("\n")
    declared = [_declared(line.strip()) for line in lines if line.startswith("#T_")]
    rows = [[*map(str.strip, line.split("\t"))] for line in lines if line[:1].isdecimal()]
    for number, line in enumerate(lines, start=1):
        if line.strip() and not (line[0] == "#" or _TOKEN.match(line)):
            raise DocRelError(
                f"{place}:{number}: this is no row of a token. Export the file again."
            )
    record = Record(source.stem, laid_out(_sentences(lines), place))
    offsets = from_utf16(record.text, [_offsets(row) for row in rows])
    graph = _Graph([own.layer for own in declared])
    for row, at in zip(rows, offsets, strict=True):
        cells = iter(row[3:])
        for columns in declared:
            stacks = [_split(cell, "|") for cell in islice(cells, len(columns.names))]
            if len(stacks) < len(columns.names):
                raise DocRelError(f"{place}: token {row[0]} lacks columns. Export the file again.")
            for values in zip_longest(*stacks, fillvalue="*"):
                graph.add(columns, row[0], at, values)
    if n_stale := graph.link():
        source.report.note(STALE_RELATIONS, place, n_stale)
    return annotate_with_layers(record, graph.layers, source, place)


class _Graph:
    """Gathers annotations row by row. Links wait, since they may point to a later token."""

    def __init__(self, layers: list[Layer]) -> None:
        self.layers = layers
        self._spans: dict[tuple[Layer, str], Annotation] = {}
        # By token and number, and then by the type of their layer.
        self._places: dict[tuple[str, str], dict[str, Annotation]] = defaultdict(dict)
        self._slots: list[tuple[Annotation, str, str, str]] = []
        self._relations: list[tuple[Layer, Annotation, str, str, str]] = []

    def add(
        self, columns: _Columns, token: str, at: tuple[int, int], values: tuple[str, ...]
    ) -> None:
        layer, cells = columns.layer, dict(zip(columns.names, values, strict=True))
        annotation = Annotation(*at, {name: _labels(cells[name]) for name in layer.features})
        if layer.is_relation:
            base = columns.names[-1].removeprefix(_BASE)
            self._relations.append((layer, annotation, values[-1], token, base))
            return
        number = _parts(_split(values[0], ";")[0])[1]
        first = self._spans.setdefault((layer, number or token), annotation)
        first.start, first.end = min(first.start, at[0]), max(first.end, at[1])
        self._places[token, number][layer.type_name] = first
        if first is annotation:
            layer.annotations.append(first)
            self._add_slots(first, columns.names, values)

    def link(self) -> int:
        """Return how many links lead nowhere."""
        n_stale = 0
        for host, role, reference, kind in self._slots:
            if target := self._find(*_parts(reference)[:2], kind):
                host.slots.append((role, target))
            else:
                n_stale += 1
        for layer, relation, reference, token, base in self._relations:
            source, from_number, to_number = _parts(reference)
            head, tail = self._find(source, from_number, base), self._find(token, to_number, base)
            if head and tail:
                relation.ends = head, tail
                layer.annotations.append(relation)
            else:
                n_stale += 1
        return n_stale

    def _add_slots(self, host: Annotation, names: list[str], values: tuple[str, ...]) -> None:
        for n in (n for n, name in enumerate(names) if name.startswith(_SLOT)):
            feature = names[n].partition(":")[2].partition("_")[0]
            for role, target in zip(*(_split(own, ";") for own in values[n : n + 2]), strict=False):
                if _parts(target)[0] != "*":
                    self._slots.append(
                        (host, "".join(_labels(role)) or feature, target, names[n + 1])
                    )

    def _find(self, token: str, number: str, kind: str) -> Annotation | None:
        # A slot that takes any span puts the number of the span's layer before its token.
        *layer, sentence, word = token.split("-")
        here = self._places.get((f"{sentence}-{word}", number), {})
        kind = self.layers[int(layer[0]) - 1].type_name if layer else kind
        return here.get(kind) or next(iter(here.values()), None)


def _declared(line: str) -> _Columns:
    kind, _, declaration = line.partition("=")
    name, *names = declaration.rstrip("|").split("|")
    targets = {names[n + 1] for n, own in enumerate(names) if own.startswith(_SLOT)}
    features = [own for own in names if not own.startswith((_SLOT, _BASE)) and own not in targets]
    # A chain of coreference links mentions in a way of its own, and is never read unasked.
    name = f"chain.{name}" if kind == "#T_CH" else name
    return _Columns(Layer(name, features, kind == "#T_RL"), names or [""])


def _sentences(lines: list[str]) -> Iterator[tuple[int, int, str]]:
    """Offsets count UTF-16 units. A sentence starts where its first token does."""
    text: list[str] = []
    for line in lines:
        if line.startswith(_TEXT):
            text.append(re.sub(r"\\([trf\\])", _unescape, line.removeprefix(_TEXT)))
        elif text and line[:1].isdecimal():
            start, sentence = _offsets(line.split("\t"))[0], "\n".join(text).strip()
            yield start, start + len(sentence.encode("utf-16-le")) // 2, sentence
            text = []


def _offsets(row: list[str]) -> tuple[int, int]:
    start, end = row[1].split("-")
    return int(start), int(end)


def _split(cell: str, separator: str) -> list[str]:
    return [] if cell == "_" else re.findall(rf"(?:\\.|[^\\{separator}])+", cell)


def _parts(value: str) -> tuple[str, str, str]:
    """Return the value and its two numbers, of which 0 is none."""
    match = _NUMBERED.fullmatch(value)
    assert match
    plain, first, second = match.groups("")
    return plain, first.lstrip("0"), second.lstrip("0")


def _labels(value: str) -> list[str]:
    plain = _parts(value)[0]
    return [] if plain in ("*", "_") else [re.sub(r"\\(.)", _unescape, plain)]


def _unescape(match: re.Match[str]) -> str:
    return _ESCAPES.get(match[1], match[1])
