"""The passages from which to tell, by entailment, whether two entities are related."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from .instances import Instance

# A pair that shares many sentences is tried on those in which it stands closest.
_MAX_SENTENCES = 3
# Of a run-on sentence, only so many words on either side of each mention are read.
_CONTEXT_WORDS = 40


class Premise(NamedTuple):
    text: str
    head: str
    tail: str
    mentions: tuple[int, int]
    is_across: bool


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
