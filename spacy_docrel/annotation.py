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


class Group(NamedTuple):
    """The mentions of one entity. It is `linked` when `id` is a knowledge-base ID."""

    id: str
    label: str
    mentions: tuple[Offsets, ...]
    linked: bool = False


class Link(NamedTuple):
    """A relation between two groups. Only a predicted one has a score."""

    head: Group
    label: str
    tail: Group
    score: float | None = None
    evidence: tuple[Offsets, ...] = ()
    is_cross_sentence: bool | None = None


def bare_id(kb_id: str) -> str:
    """Return an ID in the form in which IDs are compared."""
    return kb_id.removeprefix("MESH:")


def group_of_one(mention: Mention) -> Group:
    name = mention.id or f"{mention.start}-{mention.end}"
    return Group(name, mention.label, ((mention.start, mention.end),))
