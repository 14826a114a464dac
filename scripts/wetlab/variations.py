"""More protocols from the same few: parts of them, in other layouts and with other names."""

import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from spacy_docrel.document.annotation import Entity, Mention, Offsets
from spacy_docrel.document.sentences import line_starts
from spacy_docrel.formats.record import Record

_N_LINES = 14
_SHARE_JOINED = 0.3
# An action decides what its neighbours are to it, and so is replaced less often.
_SHARE_RENAMED, _SHARE_OF_ACTIONS = 0.5, 0.1

Names = Mapping[str, Sequence[str]]  # by label


def parts(record: Record) -> list[Record]:
    """Cut a protocol at random lines. Some parts are then set as one paragraph."""
    starts = list(line_starts(record.text))[random.randrange(2, _N_LINES) :: _N_LINES]
    ends = [*starts, len(record.text)]
    cut = (_between(record, start, end) for start, end in zip([0, *starts], ends, strict=True))
    return [
        replace(own, text=own.text.replace("\n", " ")) if random.random() < _SHARE_JOINED else own
        for own in cut
        if len(own.mentions) > 1
    ]


def names_in(records: Iterable[Record]) -> Names:
    """A frequent name is listed once for each protocol that has it."""
    names = defaultdict(list)
    for record in records:
        for label, name in sorted(
            {(m.label, record.text[m.start : m.end]) for m in record.mentions}
        ):
            names[label].append(name)
    return names


def renamed(record: Record, names: Names) -> Record:
    """Put other things into the text. What was one thing stays one."""
    chosen: dict[str, str] = {}
    text, reached, moved = "", 0, {}
    for start, end, label, *_ in sorted(record.mentions):
        if start >= reached:
            old = record.text[start:end]
            changes = random.random() < (_SHARE_OF_ACTIONS if label == "Action" else _SHARE_RENAMED)
            new = chosen.setdefault(old.lower(), random.choice(names[label]) if changes else "")
            text, reached = text + record.text[reached:start] + (new or old), end
            moved[start, end] = len(text) - len(new or old), len(text)
    return _with_text(record, text + record.text[reached:], moved)


def _between(record: Record, start: int, end: int) -> Record:
    inside = (own for own in record.mentions if start <= own.start and own.end <= end)
    moved = {(own.start, own.end): (own.start - start, own.end - start) for own in inside}
    return _with_text(record, record.text[start:end], moved)


def _with_text(record: Record, text: str, moved: Mapping[Offsets, Offsets]) -> Record:
    """Keep the mentions that have a new place, and the relations between those."""

    def entity(own: Entity) -> Entity:
        return own._replace(mentions=tuple(moved[place] for place in own.mentions))

    mentions = [Mention(*moved[own[:2]], *own[2:]) for own in record.mentions if own[:2] in moved]
    relations = [
        own._replace(head=entity(own.head), tail=entity(own.tail))
        for own in record.relations or ()
        if {*own.head.mentions, *own.tail.mentions} <= moved.keys()
    ]
    return Record(record.id, text, mentions, relations)
