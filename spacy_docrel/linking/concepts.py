"""Finding the concepts of one type's names, whole or conjunct by conjunct."""

from collections.abc import Iterable
from dataclasses import dataclass

from .abbreviations import Query
from .coordination import conjuncts
from .dictionary import Context, Dictionary
from .lexicon import ID_SEPARATOR, Origin
from .ranker import Ranker

# The probabilities that a broader concept needs.
_MIN_WITH_DESCENDANTS = 0.4
_MIN_ALONE = 0.1


@dataclass
class ConceptFinder:
    dictionary: Dictionary
    ranker: Ranker
    threshold: float  # the least probability at which a concept is given

    def find(self, queries: Iterable[Query], topics: tuple[float, ...]) -> dict[Query, list[str]]:
        """Return the IDs for each of a document's queries."""
        contexts, ids = self.dictionary.contexts(queries, topics), self.dictionary.lexicon.ids
        return {
            query: sorted(
                {
                    kb_id
                    for concept in self._concepts(query, context)
                    for kb_id in ids.string(concept).split(ID_SEPARATOR)
                }
            )
            for query, context in contexts.items()
        }

    def _concepts(self, query: Query, context: Context) -> set[int]:
        parts = self._parts(query.name)
        concepts = {self._likeliest(readings, context) for readings in parts}
        found = {concept for concept in concepts if concept is not None}
        if found:
            # "Leg and back pain" is back pain, and not also pain.
            ancestors = self.dictionary.lexicon.ancestors
            return found.difference(*(ancestors[concept].tolist() for concept in found))
        concept, _ = self._choose(query, context)
        return set() if concept is None else {concept}

    def _parts(self, name: str) -> list[list[str]]:
        """Return the readings to try for each conjunct, or nothing to keep the name whole."""
        match = self.dictionary.match
        if match(name).is_from(Origin.SYNONYM) or not (parts := conjuncts(name)):
            return []
        known = [
            [r for r in readings if match(r).is_from(Origin.CROSS_REFERENCE)] for readings in parts
        ]
        if not all(known) and match(name).is_from(Origin.CROSS_REFERENCE):
            return []
        # The longest known reading is the one, unless it is a lone word that may need a shared one.
        return [
            own[:1] if own and (" " in own[0] or own[0] == readings[0]) else readings
            for own, readings in zip(known, parts, strict=True)
        ]

    def _likeliest(self, readings: list[str], context: Context) -> int | None:
        choices = [self._choose(Query(name), context) for name in readings]
        return max(choices, key=lambda choice: choice[1])[0]

    def _choose(self, query: Query, context: Context) -> tuple[int | None, float]:
        if (match := self.dictionary.match(query.name)).is_certain:
            return match.likeliest, 1.0
        probabilities = self.ranker.probabilities(*self.dictionary.candidates(query, context))
        best = max(probabilities, key=probabilities.__getitem__, default=None)
        if best is None:
            return None, 0.0
        if probabilities[best] >= self.threshold:
            return best, probabilities[best]
        return self._broader(probabilities), probabilities[best]

    def _broader(self, probabilities: dict[int, float]) -> int | None:
        """Return the best candidate that is likely together with its descendants, if any."""
        ancestors, totals = self.dictionary.lexicon.ancestors, dict(probabilities)
        for concept, probability in probabilities.items():
            for above in totals.keys() & ancestors[concept].tolist():
                totals[above] += probability
        likely = [
            concept
            for concept, total in totals.items()
            if total >= _MIN_WITH_DESCENDANTS and probabilities[concept] >= _MIN_ALONE
        ]
        return max(likely, key=probabilities.__getitem__, default=None)
