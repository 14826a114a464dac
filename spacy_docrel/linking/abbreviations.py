"""Spelling out the abbreviations that a document defines."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..document.annotation import Mention

_BRACKETED = re.compile(r"[(\[] ?([^\s()\[\],;](?:[^()\[\],;]|,(?=\d)){0,14}?) ?(?:[)\];]|, )")
_WORD = re.compile(r"[^\W_]+")
_EARLIER_CLAUSES = re.compile(r"^.*(?:[.;:,)] |\n)", re.S)
_REACH = 120


class Query(NamedTuple):
    """What to look up for a mention: its name in full, and the abbreviation if it has one."""

    name: str
    short_form: str = ""


def find_queries(text: str, mentions: Sequence[Mention]) -> list[Query]:
    """Return a query for each sorted mention. A name and its abbreviation get the same one."""
    names = [text[mention.start : mention.end] for mention in mentions]
    defined = {
        _singular(short): Query(long, short)
        for short, long in _definitions(text, mentions, names).items()
    }
    if not defined:
        return [Query(name) for name in names]
    by_long_form = {query.name.casefold(): query for query in defined.values()}

    def spelled_out(name: str) -> str:
        def expand(word: re.Match[str]) -> str:
            known = defined.get(_singular(word[0]))
            # A single letter inside a name is a part of it, as in "vitamin E".
            if not known or len(word[0]) == 1:
                return word[0]
            return "" if known.name.casefold() in name.casefold() else known.name

        return _WORD.sub(expand, name)

    queries = {}
    for name in dict.fromkeys(names):
        if query := defined.get(_singular(name)) or by_long_form.get(name.casefold()):
            is_recursive = query.short_form in query.name
            queries[name] = query if is_recursive else query._replace(name=spelled_out(query.name))
        else:
            queries[name] = (
                Query(name) if (full := spelled_out(name)) == name else Query(full, name)
            )
    return [queries[name] for name in names]


def is_short_form(name: str) -> bool:
    return name.count(" ") < 2 and len(name) < 16 and (len(name) < 6 or not name[1:].islower())


def abbreviates(short_form: str, name: str) -> bool:
    """Whether the name starts like the short form and has its letters in order."""
    letters = "".join(_WORD.findall(_singular(short_form).casefold()))
    rest = iter(name := name.casefold())
    return (
        len(name) > len(short_form) + 1
        and letters[:1] == name[0]
        and all(letter in rest for letter in letters)
    )


def _definitions(text: str, mentions: Sequence[Mention], names: Sequence[str]) -> dict[str, str]:
    """Find "long form (SF)" and "SF (long form)", for the short forms that mentions use."""
    named = list(zip(mentions, names, strict=True))
    # Of mentions that end together, the first is the longest.
    ending_at = {mention.end: (name, mention.label) for mention, name in reversed(named)}
    starting_at = {mention.start: name for mention, name in named}
    labels = {(_singular(name), mention.label) for mention, name in named}
    used = {_singular(word) for name in set(names) for word in (name, *_WORD.findall(name))}
    long_forms: dict[str, str] = {}
    for match in _BRACKETED.finditer(text):
        short, end = match[1], match.start() - text.endswith(" ", 0, match.start())
        if _singular(short) not in used or not is_short_form(short):
            continue
        before, label = ending_at.get(end, ("", ""))
        if (_singular(short), label) in labels and _has_letters(short, before):
            long_forms.setdefault(short, before)
        elif long := _long_form(short, text[max(end - _REACH, 0) : end]):
            long_forms.setdefault(short, long)
    for end, (short, _) in ending_at.items():
        long = starting_at.get(end + 2, "") if text.startswith(" (", end) else ""
        if len(long) > 2 * len(short) and is_short_form(short) and abbreviates(short, long):
            long_forms.setdefault(short, long)
    return long_forms


def _singular(short_form: str) -> str:
    return short_form.removesuffix("s") if len(short_form) > 2 else short_form


def _has_letters(short_form: str, name: str) -> bool:
    """Whether the name has nearly all the letters in any order: "myotonic dystrophy (DM)"."""
    letters = {letter for letter in short_form.casefold() if letter.isalpha()}
    n_missing = len(letters - set(name.casefold()))
    return bool(letters) and len(name) > len(short_form) and n_missing <= (len(letters) > 2)


def _long_form(short_form: str, before: str) -> str:
    """Return the fewest last words that the short form abbreviates (Schwartz and Hearst, 2003)."""
    before = _EARLIER_CLAUSES.sub("", before)
    n_words = min(len(short_form) + 5, 2 * len(short_form))
    starts = [word.start() for word in _WORD.finditer(before)][-n_words:]
    return next((before[s:] for s in reversed(starts) if abbreviates(short_form, before[s:])), "")
