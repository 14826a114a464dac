"""What the page needs to draw a protocol."""

from collections.abc import Iterator

from ..document.protocols import ACTION, is_of_protocol
from ..formats.record import Record
from ..workflow.describing import workflow_of
from ..workflow.materials import Json
from ..workflow.writing import in_words

_ROLES = {"acts_on": "", "site": "in", "using": "with"}
_SETTINGS = {"time": "for", "temperature": "at", "speed": "at", "count": "", "other": ""}
_TYPES = {"count": "Numerical", "other": "Generic-Measure"}


def actions_to_draw(record: Record) -> list[Json]:
    """Return none for a document that is no protocol."""
    kinds = ((own.head.label, own.label, own.tail.label) for own in record.relations or ())
    if not any(kind[0] == ACTION and is_of_protocol(*kind) for kind in kinds):
        return []
    return [
        {key: action[key] for key in ("number", "step", "verb", "start", "negated", "repeats")}
        | {"depends_on": _flow(action), "chips": [_chip(*own) for own in _details(action)]}
        for action in workflow_of(record)["actions"]
    ]


def _flow(action: Json) -> list[int]:
    """A repetition has an arrow of its own, back to where it starts."""
    return [own for own in action["depends_on"] if own not in action["repeats"][:-1]]


def _details(action: Json) -> Iterator[tuple[str, str, str | None]]:
    remarks = ["do not" * action["negated"], "meanwhile" * bool(action["concurrent_with"])]
    yield from (("", own, None) for own in [*remarks, action["condition"]] if own)
    for role, word in _ROLES.items():
        yield from ((word, in_words(thing), thing["type"]) for thing in action[role])
    for kind, word in _SETTINGS.items():
        label = _TYPES.get(kind, kind.title())
        yield from ((word, own["text"], label) for own in action["settings"][kind])


def _chip(role: str, text: str, label: str | None) -> Json:
    return {"role": role, "text": text, "type": label}
