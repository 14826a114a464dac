"""Finding the known names that are nearest to a new one."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from math import log1p

import numpy as np

from .keys import Words
from .lexicon import Lexicon, Origin
from .overlap import Overlap, Term, compare
from .packing import Ragged
from .word_model import UNKNOWN_OPTIONAL, WordModel

_N_NEAREST = 14
_MAX_POSTINGS = 500
_UNKNOWN_WEIGHT = 11.0


@dataclass
class NameSearch:
    """An inverted index over the words of names. The lightest names come first."""

    model: WordModel
    modifiers: dict[str, int]  # the words found beside mentions, and in how many documents
    names: Ragged  # the words of each name
    postings: Ragged  # the names of each word
    weights: np.ndarray  # by name
    entries: np.ndarray  # each name's first entry in the lexicon
    # By concept, leaving out what a machine linked: the words in any name, and those in most names.
    concept_words: Ragged
    core_words: Ragged

    @classmethod
    def build(
        cls, names: Iterable[Words], lexicon: Lexicon, modifiers: dict[str, int]
    ) -> "NameSearch":
        entries = {name: lexicon.find(name) for name in sorted(names)}
        owners = lexicon.concepts.tolist()
        model = WordModel.build({name: {owners[e] for e in own} for name, own in entries.items()})
        numbers = {word: number for number, word in enumerate(model.words)}
        rows = {name: [numbers[word] for word in dict.fromkeys(name)] for name in entries}
        weights = {name: sum(map(model.weights.item, row)) for name, row in rows.items()}
        ordered = sorted(entries, key=weights.__getitem__)
        is_reliable = lexicon.votes[:, : Origin.MACHINE].any(axis=1).tolist()
        synonyms = defaultdict(list)
        for name, own in entries.items():
            for entry in filter(is_reliable.__getitem__, own):
                synonyms[owners[entry]].append(rows[name])
        counts = [Counter(chain(*synonyms[concept])) for concept in range(len(lexicon.frequencies))]
        words = Ragged.of([rows[name] for name in ordered])
        return cls(
            model,
            modifiers,
            words,
            words.inverted(len(model.words)),
            np.array([weights[name] for name in ordered], np.float32),
            np.array([entries[name].start for name in ordered], np.int32),
            Ragged.of([sorted(own) for own in counts]),
            Ragged.of(
                [
                    sorted(word for word, n in own.items() if 2 * n > len(synonyms[concept]))
                    for concept, own in enumerate(counts)
                ]
            ),
        )

    def terms(self, words: Words) -> list[Term]:
        return [self._term(word) for word in dict.fromkeys(words)]

    def nearest(self, terms: list[Term]) -> list[tuple[int, Overlap]]:
        """Return the first entries of the nearest names, and how each name compares."""
        lists, gains = [], []
        for term in terms:
            for word, (similarity, _) in term.similar.items():
                lists.append(self.postings[word])
                gains.append(similarity * min(term.weight, self.model.weights.item(word)))
        if not lists:
            return []
        shared = np.zeros(len(self.entries), np.float32)
        np.add.at(
            shared,
            np.concatenate(lists),
            np.repeat(np.array(gains, np.float32), list(map(len, lists))),
        )
        names = np.concatenate([names[:_MAX_POSTINGS] for names in lists])
        total, weights = sum(term.weight for term in terms), self.weights[names]
        # A name that lacks a word may be a broader concept. One that adds a word seldom is.
        most = np.minimum(weights, total)
        matched = np.minimum(shared[names], most)
        scores = matched / (0.5 * total + weights)
        # A name is listed once for each word that it shares.
        if len(names) > (n_best := _N_NEAREST * min(len(terms), 4)):
            best = np.flatnonzero(scores >= np.partition(scores, -n_best)[-n_best])
            names, scores = names[best], scores[best]
        ranked = list(dict.fromkeys(names[np.lexsort((names, -scores))].tolist()))[:_N_NEAREST]
        return [
            (self.entries.item(name), compare(terms, self.names[name].tolist(), self.model))
            for name in ranked
        ]

    def fits(self, terms: list[Term], concepts: list[int]) -> dict[int, tuple[float, float]]:
        """Return the share of the query that is in any of a concept's names, and what it lacks.

        That is the weight of the concept's core words that are not in the query, like "retinal"
        when "vein thrombosis" is compared with retinal vein occlusion.
        """
        if not terms:
            return dict.fromkeys(concepts, (1.0, 0.0))
        total = sum(term.weight for term in terms)
        in_query = set().union(*(term.similar for term in terms))
        fits = {}
        for concept in concepts:
            words, covered = in_query.intersection(self.concept_words[concept].tolist()), 0.0
            for term in terms:
                if shared := words.intersection(term.similar):
                    covered += term.weight * max(map(term.similar.__getitem__, shared))[0]
            lacking = set(self.core_words[concept].tolist()) - in_query
            fits[concept] = covered / total, sum(map(self.model.weights.item, lacking)) ** 0.5
        return fits

    def _term(self, word: str) -> Term:
        model, number = self.model, self.model.number(word)
        weight = _UNKNOWN_WEIGHT if number is None else model.weights.item(number)
        optional = UNKNOWN_OPTIONAL if number is None else model.optional.item(number)
        return Term(word, weight, optional, log1p(self.modifiers.get(word, 0)), model.similar(word))
