"""Reading brat standoff: a `.txt` with the text, and a `.ann` with one annotation a line."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from ..document.annotation import Mention, Offsets, Relation, entity_of
from ..document.identifiers import LOCAL
from ..errors import DocRelError
from .files.source import Source
from .offsets import check_offsets, same_text
from .record import Record
from .regions import Region, mentions_of
from .report import Report

# brat wants "database:ID", so an ID that names no database is written with this one.
NO_DATABASE = "ID:"

_LINE = re.compile(r"([TREAMN#]\d+\w*|\*)\s+(\S.*)")
_TEXT_BOUND = re.compile(r"(\S+) +(\d+ +\d+(?: *; *\d+ +\d+)*)\s(.*)")


@dataclass
class Line:
    id: str
    body: str
    place: str = ""

    @property
    def fields(self) -> list[str]:
        """What follows the ID, up to any free text."""
        return self.body.split("\t")[0].split()

    def arguments(self) -> list[tuple[str, str]]:
        """Return the roles and IDs of an event (its trigger first) or of a relation."""
        is_event = self.id[0] == "E"
        fields = self.body.split()[0 if is_event else 1 :]
        if not all(":" in field for field in fields) or not (is_event or len(fields) == 2):
            example = "Action:T1 Acts-on:T2" if is_event else "Measure Arg1:T1 Arg2:T2"
            raise DocRelError(f"{self.place}: {self.id} should read like {example!r}. Correct it.")
        arguments = [(role, target) for role, _, target in (f.rpartition(":") for f in fields)]
        return arguments[::-1] if not is_event and arguments[0][0] == "Arg2" else arguments

    def relations(self) -> list[tuple[str, str, str]]:
        """Return the `(head ID, label, tail ID)` that the line states, if any."""
        if self.id[0] == "R":
            (_, head), (_, tail) = self.arguments()
            return [(head, self.fields[0], tail)]
        if self.id[0] == "E":
            (_, trigger), *roles = self.arguments()
            # A repeated role is numbered: Acts-on, Acts-on2.
            return [(trigger, role.rstrip("0123456789") or role, target) for role, target in roles]
        return []


def read(source: Source) -> Iterator[Record]:
    needs = "mentions like 'T1<tab>Reagent 4 9<tab>water', and links between them"
    return source.records([(str(source.path), None)], lambda *_: _record(source), needs)


def _record(source: Source) -> Record:
    path, report = source.path, source.report
    for half in (path.with_suffix(".txt"), path.with_suffix(".ann")):
        if not half.is_file():
            raise DocRelError(
                f"{half}: this file is missing. brat needs a .txt and a .ann of one name."
            )
    saved_text = source.beside(f"{path.stem}.txt").text(newline="")
    lines = _lines(source.beside(f"{path.stem}.ann"))
    text = re.sub("\r\n?", "\n", saved_text)
    fragments = _fragments([line for line in lines if line.id[0] == "T"], saved_text, text, report)
    mentions = {
        line.id: Mention(
            min(fragments[line.id])[0], max(fragments[line.id])[1], line.fields[0], id=line.id
        )
        for line in lines
        if line.id[0] == "T"
    }
    triggers = {line.id: line.arguments()[0][1] for line in lines if line.id[0] == "E"}

    def mention_of(name: str, line: Line) -> Mention:
        if (mention := mentions.get(triggers.get(name, name))) is None:
            raise DocRelError(
                f"{line.place}: there is no mention {name}. Add it, or remove this line."
            )
        return mention

    relations = [
        Relation(entity_of(mention_of(head, line)), label, entity_of(mention_of(tail, line)))
        for line in lines
        for head, label, tail in line.relations()
    ]
    kb_ids = _kb_ids(lines, mention_of)
    details = {
        "fragments": {name: parts for name, parts in fragments.items() if len(parts) > 1},
        "lines": [(line.id, line.body) for line in lines if line.id[0] != "T"],
    }
    linked = [
        mention
        for start, end, label, _, name in mentions.values()
        for mention in mentions_of(Region(start, end, label), kb_ids.get(name, []), name)
    ]
    return Record(source.stem, text, linked, relations, {"brat": details})


def _lines(source: Source) -> list[Line]:
    lines, ids = [], set()
    for place, text in source.filled_lines():
        if match := _LINE.match(text.lstrip()):
            if match[1] in ids and match[1][0] in "TE":
                raise DocRelError(f"{place}: the ID {match[1]} is used twice. Renumber one.")
            ids.add(match[1])
            lines.append(Line(match[1], match[2], place))
        else:
            source.report.note("Lines skipped as not being annotations", place)
    return lines


def _fragments(
    lines: list[Line], saved_text: str, text: str, report: Report
) -> dict[str, list[Offsets]]:
    """Return each mention's stretches of the text, whose line ends are one character."""
    claims = [_claim(line) for line in lines]
    returns = [match.start() for match in re.finditer("\r\n", saved_text)]
    # Whether offsets count carriage returns or a byte-order mark is for the mentions to show.
    mappings = [partial(_shift, skipped, mark) for mark in (0, 1) for skipped in ([], returns)]

    def covered(parts: list[Offsets]) -> str:
        return " ".join(text[start:end] for start, end in parts)

    mapping = max(
        mappings, key=lambda move: sum(covered(move(p)) == claimed for p, claimed in claims)
    )
    fragments = {}
    for line, (parts, claimed) in zip(lines, claims, strict=True):
        parts = mapping(parts)
        if len(parts) > 1 and same_text(covered(parts), claimed):
            report.note("Discontinuous mentions read as one span", line.place)
            fragments[line.id] = [
                check_offsets(text, p, covered([p]), line.place, report) for p in parts
            ]
        else:
            whole = parts[0][0], parts[-1][1]
            fragments[line.id] = [check_offsets(text, whole, claimed, line.place, report)]
    return fragments


def _claim(line: Line) -> tuple[list[Offsets], str]:
    if not (match := _TEXT_BOUND.fullmatch(line.body)):
        raise DocRelError(
            f"{line.place}: a mention reads like 'T1<tab>Reagent 4 9<tab>water'. Correct it."
        )
    return [(int(a), int(b)) for a, b in map(str.split, match[2].split(";"))], match[3]


def _shift(returns: list[int], mark: int, parts: list[Offsets]) -> list[Offsets]:
    def move(offset: int) -> int:
        return max(offset - mark - bisect_left(returns, offset - mark), 0)

    return [(move(start), move(end)) for start, end in parts]


def _kb_ids(lines: list[Line], mention_of: Callable[[str, Line], Mention]) -> dict[str, list[str]]:
    """Return the IDs that normalizations give the mentions, shared among equivalent ones."""
    kb_ids = defaultdict(list)
    equivalents: dict[str, list[str]] = {}
    for line in lines:
        if line.id[0] == "N":
            if len(line.fields) < 3:
                raise DocRelError(
                    f"{line.place}: {line.id} should read like 'Reference T1 MESH:D01'. Correct it."
                )
            kb_id = " ".join(line.fields[2:]).removeprefix(NO_DATABASE)
            kb_ids[mention_of(line.fields[1], line).id].append(kb_id)
        elif line.id == "*":
            names = [mention_of(name, line).id for name in line.fields[1:]]
            joined = sorted({other for name in names for other in equivalents.get(name, [name])})
            equivalents.update(dict.fromkeys(joined, joined))
    shared = {
        name: sorted({kb_id for other in joined for kb_id in kb_ids[other]}) or [LOCAL + joined[0]]
        for name, joined in equivalents.items()
    }
    return {**kb_ids, **shared}
