"""Grouping mentions into entities."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from .annotation import Group, Mention, bare_id, group_of_one

Grouping = Literal["entity", "mention"]

_SHORT_FORM = re.compile(r"\s*[(\[]\s*(\w[\w\- ]{1,11}?)\s*[)\];,]")
_SEPARATORS = re.compile(r"[\s\-\u2010-\u2015]+")


def group_mentions(text: str, mentions: Sequence[Mention], grouping: Grouping) -> list[Group]:
    """Return the entities of sorted mentions, in the order in which they first appear."""
    if grouping == "mention":
        distinct = {(m.start, m.end, m.label.casefold()): m for m in mentions}
        return [group_of_one(mention) for mention in distinct.values()]
    names = full_names(text, mentions)
    kb_ids = _kb_ids(mentions, names)
    members = defaultdict(list)
    for mention, name, kb_id in zip(mentions, names, kb_ids, strict=True):
        members[mention.label.casefold(), bare_id(kb_id) or name, bool(kb_id)].append(mention)
    return [
        Group(
            next((mention.kb_id for mention in group if mention.kb_id), name),
            group[0].label,
            tuple(dict.fromkeys((mention.start, mention.end) for mention in group)),
            linked,
        )
        for (_, name, linked), group in members.items()
    ]


def full_names(text: str, mentions: Sequence[Mention]) -> list[str]:
    """Return each mention's normalised text, with abbreviations spelled out."""
    names = [normalise(text[mention.start : mention.end]) for mention in mentions]
    long_forms: dict[str, str] = {}
    for mention, name in zip(mentions, names, strict=True):
        match = _SHORT_FORM.match(text, mention.end)
        if match and _abbreviates(short_form := normalise(match[1]), name):
            long_forms.setdefault(short_form, name)
    return [long_forms.get(name, name) for name in names]


def _kb_ids(mentions: Sequence[Mention], names: Sequence[str]) -> list[str]:
    """Return each mention's ID. One without takes that of its namesakes, if they agree."""
    keys = [(mention.label.casefold(), name) for mention, name in zip(mentions, names, strict=True)]
    known = defaultdict(set)
    for mention, key in zip(mentions, keys, strict=True):
        if mention.kb_id:
            known[key].add(bare_id(mention.kb_id))
    return [
        mention.kb_id or (min(known[key]) if len(known[key]) == 1 else "")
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
