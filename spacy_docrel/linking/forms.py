"""Other forms of a name, which are tried when the name itself is unknown."""

import re
from collections.abc import Iterator

from .brands import generic_name
from .homologues import SPECIES_WORDS
from .keys import CELL_LINE, CHEMICAL, DISEASE, GENE, SPECIES, Words, name_words

_SALTS = frozenset(
    name_words(
        "salt hcl hydrochloride dihydrochloride hydrobromide chloride bromide sodium disodium "
        "potassium calcium sulfate bisulfate acetate citrate tartrate bitartrate maleate fumarate "
        "succinate mesylate besylate tosylate hydrate monohydrate dihydrate trihydrate",
        CHEMICAL,
    )
)
# The "(2R,4S)-" or "DL-" before a chemical's name.
_ISOMER = re.compile(r"^(?:(?:\d+ )?(?:r|s|rs|d|l|dl) )+")
_GENERIC = _SALTS.union(
    name_words("disease disorder syndrome", DISEASE), name_words("acid gene protein", GENE)
)
_MIN_PARENT_LENGTH = 7
_SPECIES = frozenset(name_words(" ".join(SPECIES_WORDS.values()), SPECIES))
_CELL_WORDS = frozenset({"cell", "cells", "line", "lines"})


def other_forms(words: Words, label: str) -> Iterator[Words]:
    """Yield the forms, the closest in meaning first."""
    if label == CHEMICAL and words:
        if generic := generic_name(words):
            yield (words := generic)
        yield from _inflections(words)
        parent = tuple(
            word for word in _ISOMER.sub("", " ".join(words)).split() if word not in _SALTS
        )
        # What is left of "zinc citrate" is no parent compound.
        if parent != words and len("".join(parent)) >= _MIN_PARENT_LENGTH:
            yield parent
            yield from _inflections(parent)
    elif label == SPECIES and words and words[-1] in _SPECIES:
        # What comes before "mice" is their strain.
        yield words[-1:]
    elif label == CELL_LINE:
        yield tuple(word for word in words if word not in _CELL_WORDS)


def is_generic(word: str) -> bool:
    """Whether a word is in so many names that it does not tell which is meant."""
    return word in _GENERIC


def _inflections(words: Words) -> Iterator[Words]:
    """Yield the other number, and an acid for its anion or the reverse."""
    *rest, last = words
    if len(last) > 2:
        yield *rest, last.removesuffix("s") if last.endswith("s") else f"{last}s"
    if last.endswith(("at", "ats")):
        yield *rest, last.removesuffix("s").removesuffix("at") + "ic", "acid"
    if last == "acid" and rest and rest[-1].endswith("ic"):
        yield *rest[:-1], rest[-1].removesuffix("ic") + "at"
