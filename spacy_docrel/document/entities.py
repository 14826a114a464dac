"""Grouping mentions into entities."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from .annotation import Entity, Mention, entity_of
from .identifiers import LOCAL, bare_id, entity_with_id, standard_type

Grouping = Literal["entity", "mention"]

_SHORT_FORM = re.compile(r"\s*[(\[]\s*(\w[\w\- ]{1,11}?)\s*[)\];,]")
_SEPARATORS = re.compile(r"[\s\-]+")


def group_mentions(mentions: Sequence[Mention], names: Sequence[str] | None) -> list[Entity]:
    """Join the sorted mentions that have one ID, or else one name. Without names, join none."""
    if names is None:
        distinct = {(m.start, m.end, m.label.casefold()): m for m in mentions}
        return [entity_of(mention) for mention in distinct.values()]
    keys = [(standard_type(m.label), name) for m, name in zip(mentions, names, strict=True)]
    members = defaultdict(list)
    for mention, (kind, name), code in zip(mentions, keys, _codes(mentions, keys), strict=True):
        members[kind, code, "" if code else name].append(mention)
    return [_entity(own, name) for (_, _, name), own in members.items()]


def full_names(text: str, mentions: Sequence[Mention]) -> list[str]:
    """Return each mention's normalised text, with abbreviations spelled out. The text is plain."""
    names = [normalise(text[mention.start : mention.end]) for mention in mentions]
    long_forms: dict[str, str] = {}
    for mention, name in zip(mentions, names, strict=True):
        match = _SHORT_FORM.match(text, mention.end)
        if match and _abbreviates(short_form := normalise(match[1]), name):
            long_forms.setdefault(short_form, name)
    return [long_forms.get(name, name) for name in names]


def _entity(mentions: Sequence[Mention], name: str) -> Entity:
    places = tuple(dict.fromkeys((mention.start, mention.end) for mention in mentions))
    kb_id = next((mention.kb_id for mention in mentions if mention.kb_id), "")
    return entity_with_id(kb_id or LOCAL + name, mentions[0].label, places)


def _codes(mentions: Sequence[Mention], keys: Sequence[tuple[str, str]]) -> list[str]:
    """Return each mention's bare ID. One without takes that of its namesakes, if they agree."""
    known = defaultdict(set)
    for mention, key in zip(mentions, keys, strict=True):
        if mention.kb_id:
            known[key].add(bare_id(mention.kb_id))
    return [
        bare_id(mention.kb_id) or (min(known[key]) if len(known[key]) == 1 else "")
        for mention, key in zip(mentions, keys, strict=True)
    ]


def normalise(name: str) -> str:
    return _SEPARATORS.sub(" ", name.casefold()).strip()


def _abbreviates(short_form: str, long_form: str) -> bool:
    """The short form starts like the long one, and its letters occur there in order."""
    letters = [letter for letter in short_form if letter.isalnum()]
    remaining = iter(long_form)
    return (
        len(short_form) < len(long_form)
        and bool(letters)
        and long_form.startswith(letters[0])
        and all(letter in remaining for letter in letters)
    )
