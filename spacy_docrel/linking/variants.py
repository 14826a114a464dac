"""Giving a document's variants their IDs: an rs number where one is known, else a normal form."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from itertools import pairwise

from ..document.annotation import Mention
from .variant_forms import normal_form, without_level

# What stands between two names of one variant: "V600E (rs113488022)", "c.35G>A, p.G12D".
_APPOSITION = re.compile(r"\)? ?(?:[a-z]+ )?[(\[] ?(?:[A-Za-z]+:? )?|[;:/=] ?| ")
_COMMA = re.compile(r", ?")


def link_variants(
    text: str,
    mentions: Sequence[Mention],
    families: Set[str],
    rs_numbers: Mapping[str, Mapping[str, str]],
) -> dict[Mention, list[str]]:
    """Return the IDs of sorted mentions, given the families of the document's genes."""
    forms = {mention: normal_form(text[mention.start : mention.end]) for mention in mentions}
    distinct = set(forms.values()) - {""}
    full_forms = {form: _full_form(form, distinct) for form in distinct}
    names = {mention: full_forms.get(form, "") for mention, form in forms.items()}
    groups = {name: frozenset([name]) for name in names.values() if name}
    for first, second in pairwise(mentions):
        if names[first] and names[second] and _are_apposed(text, first, second):
            joined = groups[names[first]] | groups[names[second]]
            # A variant has one name of each kind: an rs number, a DNA change, a protein change.
            if len({_kind(name) for name in joined}) == len(joined):
                groups.update(dict.fromkeys(joined, joined))

    def rs_number(group: Set[str]) -> str:
        stated = [name for name in group if name.startswith("rs")]
        known = Counter(
            number
            for name in group
            for family, number in rs_numbers.get(without_level(name), {}).items()
            if family in families
        )
        return stated[0] if stated else min(known, key=lambda n: (-known[n], n), default="")

    # An allele shares the ID of its variant only if that is an rs number, which covers all alleles.
    return {
        mention: [
            rs_number(groups[name]) or (forms[mention] if "|Allele|" in forms[mention] else name)
        ]
        for mention, name in names.items()
        if name
    }


def _kind(form: str) -> str:
    return "rs" if form.startswith("rs") else "protein" if form.startswith("p") else "DNA"


def _are_apposed(text: str, first: Mention, second: Mention) -> bool:
    if _APPOSITION.fullmatch(text, first.end, second.start):
        return True
    # A comma may also separate the items of a list, unless brackets enclose just the two.
    is_enclosed = text.endswith("(", 0, first.start) or text.startswith(")", second.end)
    return is_enclosed and bool(_COMMA.fullmatch(text, first.end, second.start))


def _full_form(form: str, forms: Set[str]) -> str:
    """Return the one substitution of the document that an allele or a vaguer name belongs to."""
    _, kind, *fields = *form.split("|"), ""
    substitutions = [other.split("|") for other in forms if "|SUB|" in other]
    if kind == "Allele":
        residues, position = set(fields[0]), fields[1].lstrip("+-")
        fits = [
            s for s in substitutions if s[3].lstrip("+-") == position and residues <= {*s[2::2]}
        ]
    elif kind == "SUB" and not fields[1]:
        fits = [s for s in substitutions if s[3] and {*s[2::2]} == {fields[0], fields[2]}]
    else:
        # "c" is only a guess when the name does not state its level.
        fits = [s for s in substitutions if s[0] != "c" and form == "|".join(["c", *s[1:]])]
    return "|".join(fits[0]) if len(fits) == 1 else form
