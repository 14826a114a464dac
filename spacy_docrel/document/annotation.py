"""Annotations as plain values. Character offsets make them independent of tokens."""

from typing import NamedTuple

Offsets = tuple[int, int]


class Mention(NamedTuple):
    """A place in the text that names something.

    A composite mention ("ocular and auditory toxicity") stands once for each `kb_id`.
    """

    start: int
    end: int
    label: str
    kb_id: str = ""
    id: str = ""


class Entity(NamedTuple):
    """The mentions of one thing. It is `linked` when `id` is a knowledge-base ID.
    Any other `id` holds only within its document."""

    id: str
    label: str
    mentions: tuple[Offsets, ...]
    linked: bool = False


class Relation(NamedTuple):
    """What a document says of two entities. Only a predicted relation has a score."""

    head: Entity
    label: str
    tail: Entity
    score: float | None = None
    evidence: tuple[Offsets, ...] = ()
    is_cross_sentence: bool | None = None


def entity_of(mention: Mention) -> Entity:
    """Return the entity that has this mention alone."""
    name = mention.id or f"{mention.start}-{mention.end}"
    return Entity(name, mention.label, ((mention.start, mention.end),))
