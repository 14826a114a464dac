"""Collecting the names of one entity type, to make a dictionary of them."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from spacy_docrel.linking.dictionary import Dictionary
from spacy_docrel.linking.forms import is_generic
from spacy_docrel.linking.keys import Words, name_key, name_words
from spacy_docrel.linking.lexicon import Lexicon, Origin
from spacy_docrel.linking.search import NameSearch

_MAX_SEARCHABLE_WORDS = 8


@dataclass
class Names:
    label: str
    votes: Counter[tuple[int, str, Origin]] = field(default_factory=Counter)
    searchable: set[Words] = field(default_factory=set)
    modifiers: Counter[str] = field(default_factory=Counter)

    def add(self, name: str, kb_id: str, origin: Origin, *, searchable: bool = True) -> None:
        """Count a vote. A name that is not searchable is found only by its exact key."""
        if words := name_words(name, self.label):
            self.votes[name_key(words, self.label), kb_id, origin] += 1
            if (
                searchable
                and len(words) <= _MAX_SEARCHABLE_WORDS
                and not all(map(is_generic, words))
            ):
                self.searchable.add(words)

    def copy(self) -> "Names":
        return Names(self.label, self.votes.copy(), self.searchable.copy(), self.modifiers.copy())

    def dictionary(self, ancestors: Mapping[str, Collection[str]]) -> Dictionary:
        lexicon = Lexicon.build(self.label, self.votes, ancestors)
        modifiers = {word: count for word, count in sorted(self.modifiers.items()) if count > 1}
        return Dictionary(lexicon, NameSearch.build(self.searchable, lexicon, modifiers))
