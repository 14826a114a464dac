"""The passages from which to tell, by entailment, whether two entities are related."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from .instances import Instance

# A pair that shares many sentences is tried on those in which it stands closest.
_MAX_SENTENCES = 3
# Of a run-on sentence, only so many words on either side of each mention are read.
_CONTEXT_WORDS = 40
_PRONOUNS = frozenset(["he", "him", "his", "she", "her", "it", "its"])
# For so many sentences, a pronoun may stand for the entity that the text opened with.
_TOPIC_SENTENCES = 30


class Premise(NamedTuple):
    text: str
    head: str
    tail: str
    mentions: tuple[int, int]
    is_across: bool


def with_topic_pairs(instance: Instance, reach: np.ndarray) -> Instance:
    """Also pair the first entity of the first sentence with those that stand beside a pronoun, as
    in "She studied at Yale". `reach` is the schema's, and such a pair crosses sentences."""
    if not len(instance.mention_entity) or instance.mention_sentence[0]:
        return instance
    bounds = pairwise(instance.sentence_starts[: _TOPIC_SENTENCES + 1].tolist())
    words = (map(str.lower, instance.words[start:end]) for start, end in bounds)
    with_pronoun = [n for n, own in enumerate(words) if not _PRONOUNS.isdisjoint(own)]
    topic = instance.mention_entity[0]
    others = instance.mention_entity[np.isin(instance.mention_sentence, with_pronoun)]
    others = others[others != topic]
    pairs = np.stack([np.full_like(others, topic), others], axis=1)
    pairs = np.concatenate([pairs, pairs[:, ::-1]])
    pairs = pairs[reach[*instance.entity_type[pairs].T, 0] > 0]
    return replace(instance, pairs=np.unique(np.concatenate([instance.pairs, pairs]), axis=0))


def is_topical(instance: Instance) -> np.ndarray:
    """Tell for each pair whether the text opens with one of its entities, and returns to it."""
    entities, is_first = instance.mention_entity, instance.mention_sentence == 0
    topics = np.intersect1d(entities[is_first], entities[~is_first])
    return np.isin(instance.pairs, topics).any(axis=1)


def premises_of(instance: Instance) -> Iterator[list[Premise]]:
    """Yield those of each candidate pair: sentences that have both of its entities, or else the
    two sentences in which they come closest."""
    mentions: list[list[int]] = [[] for _ in instance.entities]
    for mention, entity in enumerate(instance.mention_entity.tolist()):
        mentions[entity].append(mention)
    sentence, spans = instance.mention_sentence.tolist(), instance.mention_words.tolist()
    starts = instance.sentence_starts.tolist()
    words = instance.spaced_words

    def text_of(numbers: Iterable[int]) -> str:
        return "".join(words[number] for number in numbers).strip()

    def around(mention: int) -> range:
        (first, end), own = spans[mention], sentence[mention]
        return range(
            max(first - _CONTEXT_WORDS, starts[own]), min(end + _CONTEXT_WORDS, starts[own + 1])
        )

    def premise(head: int, tail: int) -> Premise:
        first, second = (text_of(range(*spans[own])) for own in (head, tail))
        text = text_of(sorted({*around(head), *around(tail)}))
        return Premise(text, first, second, (head, tail), sentence[head] != sentence[tail])

    def distance(pair: tuple[int, int]) -> tuple[int, int]:
        head, tail = pair
        return abs(sentence[head] - sentence[tail]), abs(spans[head][0] - spans[tail][0])

    for heads, tails in instance.pairs.tolist():
        pairs = sorted(product(mentions[heads], mentions[tails]), key=distance)
        shared: dict[int, tuple[int, int]] = {}
        for pair in (pair for pair in pairs if not distance(pair)[0]):
            shared.setdefault(sentence[pair[0]], pair)
        yield [premise(*pair) for pair in [*shared.values()][:_MAX_SENTENCES] or pairs[:1]]
