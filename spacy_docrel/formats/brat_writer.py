"""Writing brat standoff. A document that came from brat keeps its events, notes and IDs."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from ..document.annotation import Entity, Mention, Offsets, Relation
from ..document.identifiers import bare_id, written_id
from ..document.sentences import trim
from .brat_lines import EXTRAS, NO_DATABASE, Line, negated_ids
from .files.opening import create_text
from .record import Record
from .regions import closest_mentions, extras_of, mentioned_relations
from .report import Report

Triple = tuple[str, str, str]


def write(records: Iterable[Record], folder: Path, report: Report) -> None:
    folder.mkdir()
    taken: set[str] = set()
    for record in records:
        stem = re.sub(r"^\.|[^\w.\- ]", "_", record.id)[:100]
        names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        name = next(name for name in names if name.casefold() not in taken)
        taken.add(name.casefold())
        if name != record.id:
            report.note("Documents renamed to give each its own file", record.id)
        with create_text(folder / f"{name}.txt") as file:
            file.write(record.text)
        with create_text(folder / f"{name}.ann") as file:
            file.writelines(
                f"{line.id}\t{line.body}\n" for line in _Annotations(record, report).lines()
            )


class _Annotations:
    def __init__(self, record: Record, report: Report) -> None:
        details = record.details.get("brat", {})
        self.record, self.report = record, report
        self.fragments = details.get("fragments", {})
        self.source = [Line(name, body) for name, body in details.get("lines", ())]
        self.taken = {line.id for line in self.source} | {m.id for m in record.mentions}
        # A new mention must not inherit the notes of a removed one.
        self.taken.update(re.findall(r"\bT\d+", " ".join(line.body for line in self.source)))
        self.numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
        self.mentions: dict[str, Mention] = {}
        self.names_by_place: dict[Offsets, list[str]] = defaultdict(list)
        for mention in record.mentions:
            name = mention.id if re.fullmatch(r"T\d+\w*", mention.id) else self._new_id("T")
            self.mentions.setdefault(name, mention)
            self.names_by_place[mention.start, mention.end].append(name)

    def lines(self) -> Iterator[Line]:
        for name, mention in self.mentions.items():
            yield self._text_bound(name, mention)
        relations = self.record.relations or []
        triples = [
            (relation, self._triple(relation))
            for relation in mentioned_relations(self.record, self.report)
        ]
        unwritten = Counter(triple for relation, triple in triples if relation.score is None)
        yield from self._source_lines(unwritten)
        yield from self._identities(relations)
        for relation, triple in triples:
            if relation.score is not None or _take(unwritten, triple):
                head, label, tail = triple
                line = Line(self._new_id("R"), f"{self._label(label)} Arg1:{head} Arg2:{tail}")
                yield line
                if extras := extras_of(relation):
                    note = EXTRAS + json.dumps(extras)
                    yield Line(self._new_id("#"), f"AnnotatorNotes {line.id}\t{note}")

    def _text_bound(self, name: str, mention: Mention) -> Line:
        text = self.record.text
        # A fragment may not cross a line end.
        lines = re.compile(r"[^\r\n]+").finditer(text, mention.start, mention.end)
        parts = self.fragments.get(name) or [trim(text, *m.span()) for m in lines if m[0].strip()]
        offsets = ";".join(f"{start} {end}" for start, end in parts)
        covered = " ".join(text[start:end] for start, end in parts)
        return Line(name, f"{self._label(mention.label)} {offsets}\t{covered}")

    def _source_lines(self, unwritten: Counter[Triple]) -> Iterator[Line]:
        """Yield the lines that were read and still hold. Tick off the relations that they state."""
        events = {line.id: line.arguments()[0][1] for line in self.source if line.id[0] == "E"}
        present = {*self.mentions, *(name for name, t in events.items() if t in self.mentions)}
        negated, stated = negated_ids(self.source), set()
        for number, line in enumerate(self.source):
            if not (line.id[0] in "ER" or line.relations()):
                continue
            stated.add(number)
            triples = [
                (events.get(h, h), label, events.get(t, t)) for h, label, t in line.relations()
            ]
            if line.id in negated:
                holds = [present >= {head, tail} for head, _, tail in triples]
            elif line.id == "*" and not all(unwritten[triple] > 0 for triple in triples):
                continue
            else:
                holds = [_take(unwritten, triple) for triple in triples]
            if line.id[0] == "E" and line.id in present:
                trigger, *roles = line.body.split()
                yield Line(
                    line.id,
                    " ".join([trigger, *(r for r, ok in zip(roles, holds, strict=True) if ok)]),
                )
            elif line.id[0] != "E" and all(holds):
                present.add(line.id)
                yield line
        for number, line in enumerate(self.source):
            targets = line.fields[1:] if line.id == "*" else line.fields[1:2]
            if number not in stated and present.issuperset(targets):
                yield line

    def _identities(self, relations: list[Relation]) -> Iterator[Line]:
        """Say which mentions are one entity, where the lines that were read do not."""
        identities = (line for line in self.source if line.id[0] == "N" or line.is_equivalence)
        stated = {name for line in identities for name in line.fields[1:]}
        for name, mention in self.mentions.items():
            if mention.kb_id and name not in stated:
                reference = mention.kb_id if ":" in mention.kb_id else NO_DATABASE + mention.kb_id
                covered = " ".join(self.record.text[mention.start : mention.end].split())
                yield Line(self._new_id("N"), f"Reference {name} {reference}\t{covered}")
        for entity in dict.fromkeys(
            entity for relation in relations for entity in (relation.head, relation.tail)
        ):
            if len(entity.mentions) > 1 and not entity.linked:
                yield Line(
                    "*", " ".join(["Equiv", *(self._name(entity, m) for m in entity.mentions)])
                )

    def _triple(self, relation: Relation) -> Triple:
        head, tail = closest_mentions(relation)
        return self._name(relation.head, head), relation.label, self._name(relation.tail, tail)

    def _name(self, entity: Entity, offsets: Offsets) -> str:
        def fit(name: str) -> tuple[bool, bool]:
            mention = self.mentions[name]
            is_named = entity.id == name or bare_id(written_id(entity)) == bare_id(mention.kb_id)
            return is_named, mention.label == entity.label

        return max(self.names_by_place[offsets], key=fit)

    def _label(self, label: str) -> str:
        usable = re.sub(r"\s+", "_", label) or "_"
        if usable != label:
            self.report.note("Labels written with _ for white space", self.record.id)
        return usable

    def _new_id(self, kind: str) -> str:
        return next(name for n in self.numbers[kind] if (name := f"{kind}{n}") not in self.taken)


def _take(counts: Counter[Triple], triple: Triple) -> bool:
    counts[triple] -= 1
    return counts[triple] >= 0
