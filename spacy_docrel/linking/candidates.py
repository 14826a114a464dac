"""The concepts that a name may stand for, described by features for the ranker."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .abbreviations import Query
from .forms import is_generic
from .keys import DISEASE, name_words
from .lexicon import Lexicon
from .overlap import NO_OVERLAP, Overlap, Term
from .search import NameSearch

_MAX_WORDS = 24
_N_BROADER = 3


class Candidates(NamedTuple):
    """A concept is listed once for each of its names that matched."""

    concepts: list[int]
    features: np.ndarray  # (n_candidates, n_features)
    ancestors: dict[int, list[int]]  # by concept


def find_candidates(
    lexicon: Lexicon,
    search: NameSearch,
    query: Query,
    exact: range,
    by_short_form: range,
    needs_search: bool,
) -> Candidates:
    """Take the entries of the name and of its short form, near names, and broader concepts."""
    words = name_words(query.name, lexicon.label)[:_MAX_WORDS]
    terms = search.terms(words) if needs_search else []
    overlaps = {
        **dict.fromkeys(_plausible(by_short_form, lexicon, search, terms), NO_OVERLAP),
        **_near_entries(lexicon, search, terms),
        **dict.fromkeys(exact, Overlap()),
    }
    if not overlaps:
        return Candidates([], np.zeros((0, 0), np.float32), {})
    entries = sorted(overlaps, key=lambda entry: -overlaps[entry].score)
    concepts = lexicon.concepts[entries].tolist()
    best_entries = dict(zip(concepts[::-1], entries[::-1], strict=True))
    scores = {concept: overlaps[best_entries[concept]].score for concept in concepts}
    ancestors = {concept: lexicon.ancestors[concept].tolist() for concept in scores}
    support = _support(scores, ancestors)
    for concept in _broader(lexicon, support, scores) if terms else ():
        # A broader concept is judged by the best match among its descendants.
        entries.append(next(best_entries[own] for own in scores if concept in ancestors[own]))
        concepts.append(concept)
        ancestors[concept] = lexicon.ancestors[concept].tolist()

    abbreviated = {lexicon.concepts.item(entry) for entry in by_short_form}
    best_score = max(scores.values())
    of_concept = {
        concept: (
            concept in scores,
            best_score - scores.get(concept, 0.0),
            concepts.count(concept) ** 0.5,
            support.get(concept, 0.0) ** 0.5,
            len(above) ** 0.5,
            concept in abbreviated,
        )
        for concept, above in ancestors.items()
    }
    fits = search.fits(terms, list(ancestors))
    rows = [
        (*overlaps[entry], *of_concept[concept], *fits[concept], entry in exact)
        for concept, entry in zip(concepts, entries, strict=True)
    ]
    of_query = (
        len(words),
        min(len(query.name), 20),
        query.name.isupper(),
        bool(query.short_form),
        bool(exact),
        needs_search,
        best_score,
    )
    blocks = (
        np.array(rows, np.float32),
        np.full((len(rows), len(of_query)), of_query, np.float32),
        lexicon.traits[concepts],
        _counts(lexicon, entries, concepts, n_matches=len(overlaps)),
    )
    return Candidates(concepts, np.concatenate(blocks, axis=1), ancestors)


def _plausible(
    entries: range, lexicon: Lexicon, search: NameSearch, terms: list[Term]
) -> list[int]:
    """Leave out the short form's concepts that share no word with a long form of plain words.

    "Hairy cell leukemia (HCL)" is no acid, whereas a systematic name may be spelt in any way.
    """
    if not entries or len(terms) < 2 or any(term.word.isdigit() for term in terms):
        return list(entries)
    concepts = lexicon.concepts[entries].tolist()
    fits = search.fits(terms, concepts)
    return [entry for entry, concept in zip(entries, concepts, strict=True) if fits[concept][0]]


def _near_entries(lexicon: Lexicon, search: NameSearch, terms: list[Term]) -> dict[int, Overlap]:
    # All that is known of "Zorblatt syndrome" is a word that says nothing.
    if all(is_generic(term.word) for term in terms if term.similar):
        return {}
    overlaps: dict[int, Overlap] = {}
    for first, overlap in search.nearest(terms):
        # Another number makes another gene or compound. A disease's subtype shows its parent.
        if lexicon.label == DISEASE or not (overlap.drops_number and overlap.adds_number):
            for entry in lexicon.namesakes(first):
                overlaps.setdefault(entry, overlap)
    return overlaps


def _support(scores: Mapping[int, float], ancestors: Mapping[int, list[int]]) -> dict[int, float]:
    """A concept is likelier if the matches are kinds of it."""
    support: dict[int, float] = defaultdict(float)
    for concept, score in scores.items():
        for above in ancestors[concept]:
            support[above] += score * score
    return support


def _broader(
    lexicon: Lexicon, support: Mapping[int, float], matched: Mapping[int, float]
) -> list[int]:
    """Return the deepest and best supported concepts of which no name matched."""
    depths, others = lexicon.ancestors.lengths, sorted(support.keys() - matched)
    others.sort(key=lambda concept: -support[concept] * depths.item(concept) ** 0.5)
    return others[:_N_BROADER]


def _counts(
    lexicon: Lexicon, entries: list[int], concepts: list[int], n_matches: int
) -> np.ndarray:
    """Return by origin the votes for each entry, for its namesakes, and for its concept."""
    votes, keys = lexicon.votes[entries].astype(np.float32), lexicon.keys[entries]
    rivals = (keys[:, None] == keys[:n_matches]) @ votes[:n_matches] - votes
    return np.log1p(np.concatenate([votes, rivals, lexicon.frequencies[concepts]], axis=1))
