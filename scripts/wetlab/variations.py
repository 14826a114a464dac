"""More protocols from the same few: parts of them, in other layouts and with other names."""

import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from spacy_docrel.document.annotation import Entity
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


def renamed(record: Record, names: Names) -> str:
    """Return the text with other things in it. What was one thing stays one."""
    chosen: dict[str, str] = {}
    text, reached = "", 0
    for start, end, label, *_ in sorted(record.mentions):
        if start >= reached:
            old = record.text[start:end]
            changes = random.random() < (_SHARE_OF_ACTIONS if label == "Action" else _SHARE_RENAMED)
            new = chosen.setdefault(old.lower(), random.choice(names[label]) if changes else "")
            text, reached = text + record.text[reached:start] + (new or old), end
    return text + record.text[reached:]


def _between(record: Record, start: int, end: int) -> Record:
    def is_inside(*places: Sequence) -> bool:
        return all(start <= place[0] and place[1] <= end for place in places)

    def moved(entity: Entity) -> Entity:
        return entity._replace(mentions=tuple((a - start, b - start) for a, b in entity.mentions))

    mentions = (m for m in record.mentions if is_inside(m))
    relations = (r for r in record.relations or () if is_inside(*r.head.mentions, *r.tail.mentions))
    return Record(
        record.id,
        record.text[start:end],
        [m._replace(start=m.start - start, end=m.end - start) for m in mentions],
        [r._replace(head=moved(r.head), tail=moved(r.tail)) for r in relations],
    )
