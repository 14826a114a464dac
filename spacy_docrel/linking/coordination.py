"""Splitting "breast and ovarian cancer" into the names that it stands for."""

import re

_CONJUNCTION = re.compile(
    r",? (?:and/or|and|or|plus) |(?<=\w) ?/ ?(?=-?\w)|(?<=[a-z]{4}) ?\+ ?(?=\w)"
)
_SEPARATOR = re.compile(rf"{_CONJUNCTION.pattern}|, ")
# What tells the members of a family apart: "1" in "BRCA1", "A" in "vitamin A".
_INDEX = r"(?:\d+[A-Za-z]?|[A-Za-z]\d*|[IVX]+|alpha|beta|gamma|delta)"
_ONLY_INDEX = re.compile(rf"-?({_INDEX})(?: .*)?")
_LAST_INDEX = re.compile(r"(?:\d+[A-Za-z]?|[IVX]+|alpha|beta|gamma|delta|[A-Za-z])$")
# What "hyper-" replaces in "hyper- and hypothyroidism".
_PREFIX = re.compile(r"\w+(?=-)|hyper|hypo|dys|pre|post|intra|extra|micro|macro|\w+(?=toxic)")
_MAX_CONJUNCTS = 8
_MAX_SHARED_WORDS = 3


def conjuncts(name: str) -> list[list[str]]:
    """Return the possible readings of each conjunct, longest first, or nothing if there is one."""
    if not _CONJUNCTION.search(name):
        return []
    parts = [part.strip() for part in _SEPARATOR.split(name) if part.strip()]
    if not 2 <= len(parts) <= _MAX_CONJUNCTS:
        return []
    # The first word of "vitamins A and D" is plural only because there are several.
    parts[0] = re.sub(rf"(?<=[a-z]{{4}})s(?= {_INDEX}$)", "", parts[0])
    first, last = parts[0].split(), parts[-1].split()
    heads = [last[start:] for start in range(1, len(last))][-_MAX_SHARED_WORDS:]
    modifiers = [first[:end] for end in range(1, len(first))][-_MAX_SHARED_WORDS:]
    stem = _LAST_INDEX.sub("", parts[0])
    readings = []
    for place, part in enumerate(parts):
        if place and stem != parts[0] and _ONLY_INDEX.fullmatch(part):
            own = [stem + part.removeprefix("-")]
        elif part.endswith("-") and (prefix := _PREFIX.match(parts[-1])):
            own = [part.removesuffix("-") + parts[-1][prefix.end() :]]
        else:
            own = [" ".join([*words, part]) for words in (modifiers if place else ())] + [part]
        if place < len(parts) - 1:
            own += [" ".join([reading, *head]) for reading in own for head in heads]
        readings.append(sorted(own, key=len, reverse=True))
    return readings
