"""A document's mentions and relations, sentence by sentence, in its plain text."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..document.annotation import Entity, Offsets
from ..formats.record import Record
from . import clauses
from .steps import references

_AFTER_HYPHEN = re.compile(r"(?<=\w-)\s*\n\s*")


class Phrase(NamedTuple):
    """A mention. Its offsets are into the plain text."""

    start: int
    end: int
    label: str
    sentence: int


class Protocol:
    def __init__(self, record: Record) -> None:
        self.content = content = record.content("steps")
        self.text, self.sentences = content.plain.text, content.plain_sentences
        phrases = {
            (*mention[:2], mention.label): Phrase(*own[:3], self.sentences.index(own.start))
            for mention, own in zip(content.mentions, content.plain_mentions, strict=True)
        }
        self.phrases = sorted(set(phrases.values()))
        bounds = self.sentences.offsets
        # By sentence.
        self.conditions = [self._conditions(*own) for own in bounds]
        self.references = [list(references(self.text, *own)) for own in bounds]
        # Where each character starts and ends in the user's text.
        characters = np.arange(len(self.text))[:, None] + [0, 1]
        self._starts, self._ends = content.plain.to_original(characters).T
        self._tails: dict[tuple[Phrase, str], list[Phrase]] = defaultdict(list)
        self._heads: dict[tuple[Phrase, str], list[Phrase]] = defaultdict(list)

        def phrase_of(entity: Entity) -> Phrase | None:
            return phrases.get((*entity.mentions[0], entity.label)) if entity.mentions else None

        # The surest come first, and a pair keeps only its surest label.
        labels: dict[tuple[Phrase, Phrase], str] = {}
        for relation in sorted(record.relations or (), key=lambda own: -(own.score or 0)):
            if (head := phrase_of(relation.head)) and (tail := phrase_of(relation.tail)):
                labels.setdefault((head, tail), relation.label)
        for (head, tail), label in labels.items():
            self._tails[head, label].append(tail)
            self._heads[tail, label].append(head)

    def tails(self, head: Phrase, *labels: str) -> list[Phrase]:
        return [tail for label in labels for tail in self._tails.get((head, label), ())]

    def heads(self, tail: Phrase, *labels: str) -> list[Phrase]:
        return [head for label in labels for head in self._heads.get((tail, label), ())]

    def linked(self, phrase: Phrase, label: str) -> list[Phrase]:
        """For the relations that have no direction."""
        return self.tails(phrase, label) + self.heads(phrase, label)

    def in_sentence(self, sentence: int) -> list[Phrase]:
        first, after = (
            bisect_left(self.phrases, (own,)) for own in self.sentences.offsets[sentence]
        )
        return self.phrases[first:after]

    def around(self, place: Offsets, sentence: int) -> Iterator[Phrase]:
        """Yield the mentions that overlap this place."""
        return (p for p in self.in_sentence(sentence) if p.start < place[1] and place[0] < p.end)

    def words(self, place: Offsets) -> str:
        return self.text[place[0] : place[1]]

    def quoted(self, place: Offsets) -> str:
        """Return the user's own characters, but on one line and without emphasis."""
        start, end = self.located(place).values()
        kept = self.content.text[start:end]
        if kept != self.words(place):
            letters = zip(kept, self.content.plain.is_markup(start, end), strict=True)
            kept = "".join(own for own, is_markup in letters if own.isspace() or not is_markup)
        return " ".join(_AFTER_HYPHEN.sub("", kept).split())

    def located(self, place: Offsets) -> dict[str, int]:
        """Return the offsets of a place in the user's own text."""
        return {"start": self._starts.item(place[0]), "end": self._ends.item(place[1] - 1)}

    def _conditions(self, start: int, end: int) -> list[Offsets]:
        return [(start + a, start + b) for a, b in clauses.conditions(self.text[start:end])]
