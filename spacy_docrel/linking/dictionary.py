"""Looking up the names of one entity type, with bounded caches."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from .abbreviations import Query
from .candidates import find_candidates
from .forms import other_forms
from .keys import name_words
from .lexicon import Lexicon, Origin
from .search import NameSearch

# A name this short may be an abbreviation of something else, however it was linked before.
_MAX_SYMBOL_LENGTH = 4


class Match(NamedTuple):
    """What the lexicon says of a name without a search."""

    entries: range
    origin: Origin | None  # the most reliable one of the entries
    likeliest: int | None
    is_certain: bool

    def is_from(self, least_reliable: Origin) -> bool:
        return self.origin is not None and self.origin <= least_reliable


class Context(NamedTuple):
    """What the rest of the document says."""

    # These two are shared by all its queries: how many names probably stand for each concept,
    # and how many of those concepts are kinds of it.
    n_names: Counter[int]
    n_kinds: Counter[int]
    own: int | None  # the query's likeliest concept, which is counted there too
    topics: tuple[float, ...]


@dataclass
class Dictionary:
    lexicon: Lexicon
    search: NameSearch

    def __post_init__(self) -> None:
        self.match = lru_cache(maxsize=2**15)(self._match)
        self._candidates = lru_cache(maxsize=2**12)(
            partial(find_candidates, self.lexicon, self.search)
        )

    def contexts(self, queries: Iterable[Query], topics: tuple[float, ...]) -> dict[Query, Context]:
        """Return the context of each of a document's queries."""
        likeliest = {query: self.match(query.name).likeliest for query in queries}
        n_names = Counter(concept for concept in likeliest.values() if concept is not None)
        ancestors = self.lexicon.ancestors
        n_kinds = Counter(above for own in n_names for above in ancestors[own].tolist())
        return {query: Context(n_names, n_kinds, own, topics) for query, own in likeliest.items()}

    def candidates(self, query: Query, context: Context) -> tuple[list[int], np.ndarray]:
        """Return concepts and their features."""
        match = self.match(query.name)
        concepts, features, ancestors = self._candidates(
            query,
            match.entries,
            self.match(query.short_form).entries,
            not match.is_from(Origin.ENTITY_CORPUS),
        )
        if not concepts:
            return concepts, features
        n_names, n_kinds, own, topics = context
        above_own = () if own is None or n_names[own] > 1 else self.lexicon.ancestors[own].tolist()
        in_context = [
            (
                n_names.get(concept, 0) > (concept == own),
                n_kinds.get(concept, 0) > (concept in above_own),
                any(n_names.get(above, 0) > (above == own) for above in ancestors[concept]),
                *topics,
            )
            for concept in concepts
        ]
        return concepts, np.concatenate([features, np.array(in_context, np.float32)], axis=1)

    def _match(self, name: str) -> Match:
        lexicon, words = self.lexicon, name_words(name, self.lexicon.label)
        entries = lexicon.find(words) or next(
            filter(None, map(lexicon.find, other_forms(words, lexicon.label))), None
        )
        if not entries:
            return Match(range(0), None, None, False)
        votes = lexicon.votes[entries.start : entries.stop].tolist()
        origins = [next(origin for origin, n in enumerate(own) if n) for own in votes]
        is_curated = [origin <= Origin.ENTITY_CORPUS for origin in origins]
        best = max(range(len(entries)), key=lambda n: (is_curated[n], sum(votes[n])))
        is_certain = is_curated == [True] and len(name) > _MAX_SYMBOL_LENGTH
        return Match(
            entries, Origin(min(origins)), lexicon.concepts.item(entries[best]), is_certain
        )
