"""What the names of one type teach about words: their weight, and which can replace which."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import permutations
from os.path import commonprefix

import numpy as np

from .keys import Words

Concepts = Mapping[Words, set[int]]  # by name

UNKNOWN_OPTIONAL = 0.3
_NEIGHBOURS = 4
_MAX_SUBSTITUTES = 8


class Likeness(IntEnum):
    SAME = 0
    MISSPELT = 1
    DERIVED = 2  # "hypertensive" and "hypertension"
    SUBSTITUTE = 3  # "renal" and "kidney"


Similar = dict[int, tuple[float, Likeness]]  # by a word's number


@dataclass
class WordModel:
    words: list[str]  # sorted
    by_ending: np.ndarray  # the words' numbers, sorted by their reversed spelling
    weights: np.ndarray  # inverse document frequencies
    optional: np.ndarray  # how often a name without the word still means the same
    substitutes: dict[str, dict[str, float]]

    def __post_init__(self) -> None:
        self.similar = lru_cache(maxsize=2**14)(self._similar)

    @classmethod
    def build(cls, names: Concepts) -> "WordModel":
        counts = Counter(word for name in names for word in name)
        words = sorted(counts)
        bags: dict[Words, set[int]] = defaultdict(set)
        for name, concepts in names.items():
            bags[tuple(sorted(name))] |= concepts
        slots = defaultdict(list)
        for bag, concepts in bags.items():
            for place, word in enumerate(bag if len(bag) > 1 else ()):
                slots[bag[:place] + bag[place + 1 :]].append((word, concepts))
        optional = _optional(slots, bags)
        return cls(
            words,
            np.array(sorted(range(len(words)), key=lambda n: words[n][::-1]), np.int32),
            np.log([(len(names) + 2) / (counts[word] + 1) for word in words]).astype(np.float16),
            np.array([optional.get(word, UNKNOWN_OPTIONAL) for word in words], np.float16),
            _substitutes(slots),
        )

    def number(self, word: str) -> int | None:
        place = bisect_left(self.words, word)
        return place if self.words[place : place + 1] == [word] else None

    def _similar(self, word: str) -> Similar:
        """Return the known words that may stand for this one, with a similarity up to 1."""
        similar: Similar = {}
        for other, share in self.substitutes.get(word, {}).items():
            similar[bisect_left(self.words, other)] = 0.4 + 0.55 * share, Likeness.SUBSTITUTE
        for number in self._neighbours(word) if len(word) >= 5 else ():
            if match := _spelling_match(word, self.words[number]):
                similar[number] = max(match, similar.get(number, match))
        if (own := self.number(word)) is not None:
            similar[own] = 1.0, Likeness.SAME
        return similar

    def _neighbours(self, word: str) -> Iterator[int]:
        """One slip leaves the start or the end of a word intact, so look in both orders."""
        place = bisect_left(self.words, word)
        yield from range(max(place - _NEIGHBOURS, 0), min(place + _NEIGHBOURS, len(self.words)))
        place = bisect_left(self.by_ending.data, word[::-1], key=lambda n: self.words[n][::-1])
        yield from self.by_ending[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS].tolist()


# The words that complete each name with one word missing, and the concepts that they make.
_Slots = Mapping[Words, list[tuple[str, set[int]]]]


def _optional(slots: _Slots, bags: Concepts) -> dict[str, float]:
    outcomes = defaultdict(list)
    for rest, fillers in slots.items():
        for word, concepts in fillers if rest in bags else ():
            outcomes[word].append(not concepts.isdisjoint(bags[rest]))
    return {
        word: (sum(same) + UNKNOWN_OPTIONAL) / (len(same) + 1) for word, same in outcomes.items()
    }


def _substitutes(slots: _Slots) -> dict[str, dict[str, float]]:
    """Find how often the swap of one word for another leaves a name's meaning unchanged."""
    places = defaultdict(set)
    agreements: Counter[tuple[str, ...]] = Counter()
    for place, fillers in enumerate(slots.values()):
        synonyms = defaultdict(list)
        for word, concepts in fillers if len(fillers) > 1 else ():
            if len(word) > 2 and word.isalpha():
                places[word].add(place)
                for concept in concepts:
                    synonyms[concept].append(word)
        agreements.update({pair for words in synonyms.values() for pair in permutations(words, 2)})
    shares = defaultdict(list)
    for (word, other), count in sorted(agreements.items()):
        if count >= 2 and (share := count / (len(places[word] & places[other]) + 3)) >= 0.2:
            shares[word].append((round(share, 2), other))
    return {
        word: {other: share for share, other in sorted(pairs, reverse=True)[:_MAX_SUBSTITUTES]}
        for word, pairs in shares.items()
    }


def _spelling_match(word: str, other: str) -> tuple[float, Likeness] | None:
    start = len(commonprefix([word, other]))
    # Names of new drugs often differ from known ones in the first letter alone. Slips seldom do.
    if start == 0:
        return None
    rest, other_rest = word[start:], other[start:]
    end = len(commonprefix([rest[::-1], other_rest[::-1]]))
    gap = max(len(rest), len(other_rest)) - end
    similarity = 1 - gap / max(len(word), len(other))
    if gap <= 1 or (gap == 2 and rest[:2] == other_rest[1::-1]):
        return similarity, Likeness.MISSPELT
    if start >= 5 and max(len(rest), len(other_rest)) <= 4:
        return similarity, Likeness.DERIVED
    return None
