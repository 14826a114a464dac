"""Real sentences with other names and neighbours, so that only the wording gives the answer."""

import random
import re
from collections.abc import Sequence
from itertools import cycle, product

from spacy_docrel.document.annotation import Mention, Offsets

from .labels import CHEMICAL, DISEASE
from .sentences import Sentence, is_among

_CLAUSE_START = re.compile(r"(?:,? and|,? who|[,;]) (\w)")
_SHARE_SPLIT = 0.5
_N_DONORS = 10


def renamed(sentence: Sentence, others: Sequence[Sentence]) -> Sentence:
    """Take the names from `others`. Some copies are also split between a chemical and a disease,
    since a report may take two sentences."""
    donors = random.choices(others, k=_N_DONORS)
    supply = {label: cycle(_names(donors, label)) for label in (CHEMICAL, DISEASE)}
    names: dict[str, str] = {}
    moved: dict[Mention, Mention] = {}
    text, before, may_split = "", None, random.random() < _SHARE_SPLIT
    for mention in sentence.mentions:
        gap = sentence.text[before.end if before else 0 : mention.start]
        if may_split and before and before.label != mention.label:
            gap, n_splits = _CLAUSE_START.subn(lambda match: f". {match[1].upper()}", gap, count=1)
            may_split = not n_splits
        if (old := sentence.text[mention.start : mention.end].lower()) not in names:
            names[old] = next(supply[mention.label])
        text, before = text + gap + names[old], mention
        moved[mention] = Mention(len(text) - len(names[old]), len(text), mention.label)

    def moved_pairs(pairs: Sequence[tuple[Offsets, Offsets]]) -> list[tuple[Offsets, Offsets]]:
        return [
            (moved[head][:2], moved[tail][:2])
            for head, tail in product(moved, moved)
            if is_among([[head[:2]], [tail[:2]]], pairs)
        ]

    return sentence._replace(
        text=text + sentence.text[sentence.mentions[-1].end :],
        effects=moved_pairs(sentence.effects),
        treatments=moved_pairs(sentence.treatments),
        mentions=list(moved.values()),
    )


def recast(sentence: Sentence) -> Sentence:
    """Take any two mentions for a chemical and a disease, and forget the others. With new names,
    this gives wordings that no report of a side effect has."""
    chosen = zip(random.sample(sentence.mentions, 2), (CHEMICAL, DISEASE), strict=True)
    return Sentence(sentence.text, mentions=sorted(m._replace(label=own) for m, own in chosen))


def joined(first: Sentence, second: Sentence) -> Sentence:
    """Put one sentence after another, neither of which states an effect."""
    joint = random.choice([". ", ", and ", "; "])
    start = first.text.rstrip(". ") + joint
    initial = second.text[0] if joint == ". " else second.text[0].lower()
    moved = [
        m._replace(start=m.start + len(start), end=m.end + len(start)) for m in second.mentions
    ]
    return second._replace(
        text=start + initial + second.text[1:], mentions=[*first.mentions, *moved]
    )


def _names(sentences: Sequence[Sentence], label: str) -> list[str]:
    return [
        sentence.text[mention.start : mention.end]
        for sentence in sentences
        for mention in sentence.mentions
        if mention.label == label
    ]
