"""Names that take their IDs from other mentions of the same type in the document."""

import re
from collections.abc import Mapping
from itertools import pairwise

from ..document.annotation import Mention
from .abbreviations import Query, abbreviates, is_short_form
from .keys import GENE, name_words

Ids = Mapping[Query, list[str]]

_OPENING = re.compile(r" ?[(\[]")
_CLOSING = re.compile(r" ?[)\];,]")
_MAX_INDEX_WORDS = 2


def given_ids(queries: Mapping[Mention, Query]) -> Ids:
    """Return the IDs that mentions already have, which hold for their namesakes too."""
    given: dict[Query, set[str]] = {}
    for mention, query in queries.items():
        if mention.kb_id:
            given.setdefault(query, set()).add(mention.kb_id)
    return {query: sorted(ids) for query, ids in given.items()}


def aliases(text: str, queries: Mapping[Mention, Query], ids: Ids) -> Ids:
    """Link unknown names that are other names of a linked entity.

    These are the brand or code in "amrubicin (SM-5887)", and abbreviations that are never defined.
    """
    found: dict[Query, list[str]] = {}
    if all(ids.values()):
        return found
    for first, second in pairwise(queries):
        if _OPENING.fullmatch(text, first.end, second.start) and _CLOSING.match(text, second.end):
            one, other = sorted((queries[first], queries[second]), key=lambda q: bool(ids[q]))
            if ids[other] and not ids[one]:
                found.setdefault(one, ids[other])
    for query, own in ids.items():
        if (
            not own
            and len(query.name) > 1
            and is_short_form(query.name)
            and not query.name.islower()
        ):
            fits = {
                tuple(ids[other])
                for other in ids
                if other != query and _shortens(query.name, other.name)
            }
            if len(fits) == 1:
                found.setdefault(query, list(fits.pop()))
    return found


def _shortens(short_form: str, name: str) -> bool:
    """Whether it abbreviates the name, or is its code, like "Rg1" for "ginsenoside Rg1"."""
    return abbreviates(short_form, name) or (
        len(short_form) > 2 and name.endswith(f" {short_form}")
    )


def family_members(ids: Ids) -> Ids:
    """Return for the name of a gene family, like "MMPs", the members that the document names."""
    names = {(name_words(name, GENE), query) for query in ids for name in query if name}
    members: dict[tuple[str, ...], set[str]] = {}
    for words, query in names:
        for n_words in range(max(len(words) - _MAX_INDEX_WORDS, 1), len(words)):
            if all(word.isdigit() or len(word) == 1 for word in words[n_words:]):
                members.setdefault(words[:n_words], set()).update(ids[query])
    found: dict[Query, set[str]] = {}
    for words, query in names:
        if members.get(words) and not words[-1].isdigit():
            found.setdefault(query, set()).update(members[words])
    return {query: sorted(own) for query, own in found.items()}
