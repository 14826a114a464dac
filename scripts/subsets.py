"""The parts of a corpus that the studies train or score on."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from spacy.tokens import Doc

from spacy_docrel import get_relations, set_relations
from spacy_docrel.document.content import Content
from spacy_docrel.document.mentions import MENTIONS_KEY
from spacy_docrel.document.words import word_keys
from spacy_docrel.formats.record import Document, Record

_PHRASE_WORDS = 5
_COPIED_SHARE = 0.7


def sample(docs: Sequence[Doc], percent: int, seed: int) -> list[Doc]:
    """Draw whole documents. With one seed, a smaller sample is part of a larger one."""
    shuffled = random.Random(seed).sample(list(docs), len(docs))
    return shuffled[: max(round(len(docs) * percent / 100), 1)]


def without_repeated_lines(docs: Sequence[Doc], seed: int) -> Iterator[Doc]:
    """Of lines with the same text, keep the annotation of one chosen at random."""
    seen: set[str] = set()
    for original in sample(docs, 100, seed):
        doc, text = original.copy(), original.text
        lines = Content(text, segmentation="lines").sentences
        is_new = []
        for start, end in lines.offsets:
            is_new.append(text[start:end] not in seen)
            seen.add(text[start:end])
        spans = [
            span for span in doc.spans.get(MENTIONS_KEY, ()) if is_new[lines.index(span.start_char)]
        ]
        starts = {span.start_char for span in spans}
        doc.spans[MENTIONS_KEY] = spans
        set_relations(
            doc,
            [
                r
                for r in get_relations(doc)
                if all(m.start_char in starts for m in (*r.head.mentions, *r.tail.mentions))
            ],
        )
        yield doc


def unseen[Text: (Doc, Record)](test: Sequence[Text], train: Sequence[Text]) -> list[Text]:
    """Leave out documents that repeat a training one apart from case, spacing and punctuation."""
    seen = set(map(_letters, train))
    return [doc for doc in test if _letters(doc) not in seen]


def without_copies[Text: (Doc, Record)](train: Sequence[Text], test: Sequence[Text]) -> list[Text]:
    """Leave out training documents that have most of the text of any one test document."""
    phrases = [_phrases(doc) for doc in test]
    owners = defaultdict(list)
    for number, own in enumerate(phrases):
        for phrase in own:
            owners[phrase].append(number)

    def is_copy(doc: Document) -> bool:
        shared = Counter(number for phrase in _phrases(doc) for number in owners.get(phrase, ()))
        return any(count > _COPIED_SHARE * len(phrases[number]) for number, count in shared.items())

    return [doc for doc in unseen(train, test) if not is_copy(doc)]


def _phrases(doc: Document) -> set[tuple[str, ...]]:
    words = [word for word in word_keys(doc.text) if word.isalnum()]
    return set(zip(*(words[start:] for start in range(_PHRASE_WORDS)), strict=False))


def _letters(doc: Document) -> str:
    return "".join(filter(str.isalnum, doc.text.casefold()))


def some[Item](items: Sequence[Item], number: float) -> list[Item]:
    """Draw so many, or all if there are fewer."""
    return random.sample(items, min(round(number), len(items)))
