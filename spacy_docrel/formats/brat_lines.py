"""The lines of a brat annotation file."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import permutations

from ..errors import DocRelError
from .files.source import Source
from .standoff import role_label

# brat wants "database:ID", so an ID that names no database is written with this one.
NO_DATABASE = "ID:"
# Starts a note that has what a link between two mentions does not say, such as its score.
EXTRAS = "docrel "

_LINE = re.compile(r"([TREAMN#]\d+\w*|\*)\s+(\S.*)")
_EQUIVALENCE = re.compile(r"(?i)equiv.*|alias|co-?ref.*|ident.*|same.*|synonym.*")
_NEGATION = re.compile(
    r"(?i)(?:is_?)?neg(?:at(?:ion|ed|ive))?(?: (?:true|yes|neg\w*))?|\S+ (?:neg(?:ative|ated)?)"
)
# Each two of a set are related.
_MAX_MEMBERS = 300


@dataclass
class Line:
    id: str
    body: str
    place: str = ""

    @property
    def fields(self) -> list[str]:
        """What follows the ID, up to any free text."""
        return self.body.split("\t")[0].split()

    @property
    def is_equivalence(self) -> bool:
        """Other `*` lines are relations that have no direction."""
        return self.id == "*" and bool(_EQUIVALENCE.fullmatch(self.fields[0]))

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
            return [(trigger, role_label(role), target) for role, target in roles]
        if self.id == "*" and not self.is_equivalence:
            label, *members = dict.fromkeys(self.body.split())
            if len(members) > _MAX_MEMBERS:
                raise DocRelError(f"{self.place}: this has over {_MAX_MEMBERS} members. Split it.")
            return [(head, label, tail) for head, tail in permutations(members, 2)]
        return []


def read_lines(sources: Iterable[Source]) -> list[Line]:
    lines, bodies = [], {}
    for source in sources:
        for place, text in source.filled_lines():
            if not (match := _LINE.match(text.lstrip())):
                source.report.note("Lines skipped as not being annotations", place)
                continue
            name, body = match.groups()
            if name[0] not in "TE" or name not in bodies:
                bodies[name] = body
                lines.append(Line(name, body, place))
            elif bodies[name] != body:
                raise DocRelError(f"{place}: the ID {name} is used twice. Renumber one.")
    return lines


def negated_ids(lines: Iterable[Line]) -> set[str]:
    """Return the events and relations that an attribute denies, also by way of their trigger."""
    lines = list(lines)
    attributes = (line.fields for line in lines if line.id[0] in "AM" and line.fields[1:])
    denied = {own[1] for own in attributes if _NEGATION.fullmatch(" ".join([own[0], *own[2:]]))}
    events = (line for line in lines if line.id[0] == "E")
    return denied | {event.id for event in events if event.arguments()[0][1] in denied}
