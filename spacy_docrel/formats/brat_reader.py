"""Reading brat standoff: a `.txt` with the text, and a `.ann` with one annotation a line."""

import json
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from ..document.annotation import Mention, Offsets, Relation, entity_of
from ..document.identifiers import LOCAL
from ..errors import DocRelError
from .brat_lines import EXTRAS, NO_DATABASE, Line, negated_ids, read_lines
from .files.source import Source
from .offsets import StaleRows, check_fragments
from .record import Record
from .regions import Region, Restorer, mentions_of
from .report import Report
from .standoff import STALE_RELATIONS

# BioNLP's tasks have the given entities in .a1, and what is to be found in the other two.
SUFFIXES = (".ann", ".a1", ".a2", ".rel")

_TEXT_BOUND = re.compile(r"(\S+) +(\d+ +\d+(?: *; *\d+ +\d+)*)\s(.*)")


def annotation_files(path: Path) -> list[Path]:
    """Return those of the document that this is a file of."""
    found = [own for own in map(path.with_suffix, SUFFIXES) if own.is_file()]
    return found[:1] if path.with_suffix(".ann") in found else found


def read(source: Source) -> Iterator[Record]:
    needs = "mentions like 'T1<tab>Reagent 4 9<tab>water', and links between them"
    return source.records([(str(source.path), None)], lambda *_: _record(source), needs)


def _record(source: Source) -> Record:
    path, report, files = source.path, source.report, annotation_files(source.path)
    if not (files and path.with_suffix(".txt").is_file()):
        raise DocRelError(
            f"{path.with_suffix('.txt' if files else '.ann')}: this file is missing. brat needs "
            "a .txt and a .ann of one name."
        )
    saved_text = source.beside(f"{path.stem}.txt").text(newline="")
    lines = read_lines(source.beside(file.name) for file in files)
    record = Record(source.stem, re.sub("\r\n?", "\n", saved_text))
    spans = [line for line in lines if line.id[0] == "T"]
    fragments = _fragments(spans, saved_text, record.text, report)
    mentions = {
        line.id: Mention(own[0][0], own[-1][1], line.fields[0], id=line.id)
        for line in spans
        if (own := fragments.get(line.id))
    }
    # An event stands for its trigger.
    triggers = ((line.id, line.arguments()[0][1]) for line in lines if line.id[0] == "E")
    named = mentions | {event: mentions[own] for event, own in triggers if own in mentions}
    kb_ids = _kb_ids(lines, named, report)
    for start, end, label, _, name in mentions.values():
        record.mentions += mentions_of(Region(start, end, label), kb_ids.get(name, []), name)
    if [file.suffix for file in files] != [".a1"]:
        record.relations = list(_relations(lines, named, Restorer(record), report))
    record.details["brat"] = {
        "fragments": {name: parts for name, parts in fragments.items() if len(parts) > 1},
        "lines": [(line.id, line.body) for line in lines if line.id[0] != "T"],
    }
    return record


def _relations(
    lines: list[Line], named: Mapping[str, Mention], restorer: Restorer, report: Report
) -> Iterator[Relation]:
    negated, extras = negated_ids(lines), dict(_extras(lines))
    for line in lines:
        for head, label, tail in line.relations():
            if line.id in negated:
                report.note("Relations skipped, as they are negated", line.place)
            elif head not in named or tail not in named:
                report.note(STALE_RELATIONS, line.place)
            elif line.id in extras:
                first, second = (Region(*named[end][:3]) for end in (head, tail))
                yield restorer.relation(first, label, second, extras[line.id])
            else:
                yield Relation(entity_of(named[head]), label, entity_of(named[tail]))


def _extras(lines: list[Line]) -> Iterator[tuple[str, dict[str, Any]]]:
    for line in (line for line in lines if line.id[0] == "#"):
        if (note := line.body.partition("\t")[2]).startswith(EXTRAS + "{"):
            # Whoever corrected the document may have written in the note.
            with suppress(json.JSONDecodeError):
                yield line.fields[1], json.JSONDecoder().raw_decode(note, len(EXTRAS))[0]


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
    with StaleRows(len(lines), report) as stale:
        for line, (parts, claimed) in zip(lines, claims, strict=True):
            with stale.skipping(line.place):
                own = check_fragments(text, mapping(parts), claimed, line.place, report)
                fragments[line.id] = own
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


def _kb_ids(
    lines: list[Line], named: Mapping[str, Mention], report: Report
) -> dict[str, list[str]]:
    """Return the IDs that normalizations give the mentions, shared among equivalent ones."""

    def mention_ids(names: list[str], line: Line) -> list[str]:
        if not named.keys() >= {*names}:
            report.note("Lines that name a mention that is not there", line.place)
        return [named[name].id for name in names if name in named]

    kb_ids = defaultdict(list)
    equivalents: dict[str, list[str]] = {}
    for line in lines:
        if line.id[0] == "N":
            if len(line.fields) < 3:
                raise DocRelError(
                    f"{line.place}: {line.id} should read like 'Reference T1 MESH:D01'. Correct it."
                )
            # BioNLP's tasks write "Annotation:T1 Referent:ID".
            for name in mention_ids([line.fields[1].removeprefix("Annotation:")], line):
                kb_id = " ".join(line.fields[2:]).removeprefix("Referent:")
                kb_ids[name].append(kb_id.removeprefix(NO_DATABASE))
        elif line.is_equivalence:
            names = mention_ids(line.fields[1:], line)
            joined = sorted({other for name in names for other in equivalents.get(name, [name])})
            equivalents.update(dict.fromkeys(joined, joined))
    shared = {
        name: sorted({kb_id for other in joined for kb_id in kb_ids[other]}) or [LOCAL + joined[0]]
        for name, joined in equivalents.items()
    }
    return {**kb_ids, **shared}
