"""How the words of a known name compare with those of a query."""

from typing import NamedTuple

from .word_model import Likeness, Similar, WordModel


class Term(NamedTuple):
    """A word of the query."""

    word: str
    weight: float
    optional: float
    modifier: float  # how often the word stands beside a name without being a part of it
    similar: Similar


class Overlap(NamedTuple):
    """Dropped words are those that only the query has, and added ones those that only the name has.

    The defaults describe a name that equals the query.
    """

    score: float = 1.0
    covered: float = 1.0  # the share of the query's weight that the name has
    used: float = 1.0  # the share of the name's weight that the query has
    first_word: float = 1.0
    last_word: float = 1.0
    last_word_of_name: float = 1.0
    misspelt: float = 0.0
    derived: float = 0.0
    substituted: float = 0.0
    n_dropped: int = 0
    dropped_weight: float = 0.0
    dropped_optional: float = 1.0
    dropped_modifier: float = 0.0
    drops_number: bool = False
    drops_letter: bool = False
    n_added: int = 0
    added_weight: float = 0.0
    added_optional: float = 1.0
    adds_number: bool = False
    adds_letter: bool = False


NO_OVERLAP = Overlap(0.0, 0.0, 0.0, 0.0, 0.0, 0.0)


def compare(terms: list[Term], name: list[int], model: WordModel) -> Overlap:
    """Pair each term with the most similar word of the name that is still free."""
    added, dropped, similarities = list(name), [], []
    covered = used = total = 0.0
    losses = [0.0] * len(Likeness)
    for term in terms:
        similarity = 0.0
        if shared := term.similar.keys() & added:
            word = max(shared, key=term.similar.__getitem__)
            similarity, likeness = term.similar[word]
            added.remove(word)
            used += model.weights.item(word)
            # Any inexact match costs something, however similar the words are.
            losses[likeness] += 1.25 - similarity
        else:
            dropped.append(term)
        similarities.append(similarity)
        covered += similarity * term.weight
        total += term.weight
    covered, used = covered / total, used / sum(map(model.weights.item, name))
    return Overlap(
        covered * used,
        covered,
        used,
        similarities[0],
        similarities[-1],
        name[-1] not in added,
        losses[Likeness.MISSPELT],
        losses[Likeness.DERIVED],
        losses[Likeness.SUBSTITUTE],
        *_of_dropped(dropped),
        *_of_added(added, model),
    )


def _of_dropped(terms: list[Term]) -> tuple[int, float, float, float, bool, bool]:
    weight, optional, modifier = 0.0, 1.0, terms[0].modifier if terms else 0.0
    has_number = has_letter = False
    for term in terms:
        weight, modifier = max(weight, term.weight), min(modifier, term.modifier)
        optional *= term.optional
        has_number |= term.word.isdigit()
        has_letter |= len(term.word) <= 2
    return len(terms), weight, optional, modifier, has_number, has_letter


def _of_added(words: list[int], model: WordModel) -> tuple[int, float, float, bool, bool]:
    weight, optional = 0.0, 1.0
    has_number = has_letter = False
    for word in words:
        weight = max(weight, model.weights.item(word))
        optional *= model.optional.item(word)
        has_number |= model.words[word].isdigit()
        has_letter |= len(model.words[word]) <= 2
    return len(words), weight, optional, has_number, has_letter
