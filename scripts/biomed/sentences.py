"""Single sentences to train on beside the abstracts.

From abstracts alone, a model learns that the only chemical and the only disease of a text are
related, whatever the text says. All of these are real sentences. Their mentions are the NER's.
"""

import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from spacy_docrel.document.annotation import Mention, Offsets
from spacy_docrel.document.content import Content
from spacy_docrel.document.sentences import sentence_starts
from spacy_docrel.formats.files.opening import DEFAULT_ENCODING, open_text
from spacy_docrel.formats.record import Record

from ..distilling.examples import Example
from ..sources import fetch
from .corpora import SOURCES
from .examples import example_of
from .labels import (
    ASSOCIATION,
    BIORED_LABELS,
    CHEMICAL,
    CID,
    DISEASE,
    LABELS,
    NEGATIVE,
    POSITIVE,
    questions,
)

_QUESTIONS = questions([(CHEMICAL, DISEASE)], LABELS)
_DENIAL = re.compile(
    r"\b(?:not|never) (?:\w+ ){0,2}?(?:cause|induce|produce|associated|increase|develop|result|"
    r"lead|observed|seen|related|experience|occur|report|linked|detected|found|provoke)|"
    r"\b(?:[Nn]o|[Nn]one|[Nn]either)\b.*\b(?:observed|seen|occurred|developed|reported|found|"
    r"detected|noted|experienced|association|evidence)\b|\bno (?:evidence|cases?|signs?|"
    r"association|increased?)\b|\b(?:were|was) (?:excluded|ruled out)|"
    r"\b(?:without|failed to) (?:caus|induc|produc|develop|any\b)"
)
# With one of these, a sentence may deny one thing and state another.
_EXCEPTION = re.compile(
    r"(?i)-induced|-associated|-related|\b(?:but|although|however|whereas|while|except|only|"
    r"previously|knowledge|induced by|caused by|due to|secondary to|other than)\b"
)
_SHARE_OF_TWO = 0.2
_MAX_CHARACTERS = 260
# These have the texts of held-out sentences and abstracts.
_HELD_OUT_FILES = ("ade-", "chemdisgene")


class Sentence(NamedTuple):
    """What is known of the chemicals and the diseases of a sentence."""

    text: str
    effects: Sequence[tuple[Offsets, Offsets]] = ()  # a drug and what it caused
    treatments: Sequence[tuple[Offsets, Offsets]] = ()  # a drug and what it was given for
    is_denial: bool = False
    mentions: Sequence[Mention] = ()

    @property
    def record(self) -> Record:
        return Record("", self.text, list(self.mentions))


def is_held_out(text: str) -> bool:
    """A tenth is never trained on. By text, since the corpora share sentences."""
    return crc32("".join(filter(str.isalpha, text.lower())).encode()) % 10 == 0


def with_effects() -> list[Sentence]:
    """PHEE's sentences, and those of ADE's that state an effect and that PHEE lacks."""
    phee = {sentence.text: sentence for sentence in map(_phee, _lines("sentences/phee.jsonl"))}
    ade: dict[str, list[tuple[Offsets, Offsets]]] = defaultdict(list)
    for line in _lines("sentences/ade-effects.txt"):
        _, text, effect, _, _, drug, *_ = line.split("|")
        ade[text] += [(d, e) for d in _places(drug, text) for e in _places(effect, text)]
    return [*({text: Sentence(text, pairs) for text, pairs in ade.items()} | phee).values()]


def without_effects() -> list[Sentence]:
    texts = {line.split(" ", 2)[2].strip() for line in _lines("sentences/ade-none.txt")}
    # ADE calls a sentence negative if it names no single drug, even where it states an effect.
    return [Sentence(text) for text in sorted(texts) if not _EXCEPTION.search(text)]


def denials(texts: Iterable[str]) -> list[Sentence]:
    """Find sentences of running text that deny something, and state nothing besides."""
    found = (text for text in texts if _DENIAL.search(text) and not _EXCEPTION.search(text))
    return [Sentence(text, is_denial=True) for text in dict.fromkeys(found)]


def of_record(record: Record) -> Iterator[Sentence]:
    """Yield the sentences that have two mentions or more. A few come with the next sentence."""
    bounds = Content(record.text, record.mentions).sentences.offsets
    for number, (start, end) in enumerate(bounds):
        if random.random() < _SHARE_OF_TWO:
            end = bounds[min(number + 1, len(bounds) - 1)][1]
        inside = (m for m in record.mentions if start <= m.start < end)
        mentions = sorted({Mention(m.start - start, m.end - start, m.label) for m in inside})
        if len(mentions) > 1 and end - start <= _MAX_CHARACTERS:
            yield Sentence(record.text[start:end], mentions=mentions)


def draw_denials(denials: Sequence[Sentence], number: int) -> list[Sentence]:
    """Favour the rare ways to deny: "no" and "not" are nine in ten."""
    if not denials:
        return []
    matches = (_DENIAL.search(own.text) for own in denials)
    cues = [match[0].lower()[:3] if match else "" for match in matches]
    counts = Counter(cues)
    return random.choices(denials, [max(counts[cue], 30) ** -0.6 for cue in cues], k=number)


def naming(sentences: Iterable[Sentence], *labels: str) -> list[Sentence]:
    """Keep the sentences that have mentions with these labels, and with no other."""
    return [own for own in sentences if {mention.label for mention in own.mentions} == {*labels}]


def excerpts(example: Example) -> Iterator[Example]:
    """Yield an abstract's sentences. A related pair is known only where it shares no other."""
    whole = example.instance
    mentioned = np.zeros((len(whole.entities), len(whole.sentence_lengths)), dtype=bool)
    mentioned[whole.mention_entity, whole.mention_sentence] = True
    shared = mentioned[whole.pairs[:, 0]] & mentioned[whole.pairs[:, 1]]
    is_clear = (shared.sum(axis=1) == 1) | ~(example.targets * example.is_known).any(axis=1)
    for sentence in np.flatnonzero(shared[is_clear].any(axis=0)).tolist():
        part, entities, _ = whole.excerpt(sentence, sentence + 1)
        rows = shared[:, sentence]
        instance = replace(part, pairs=entities.searchsorted(whole.pairs[rows]))
        is_known = (example.is_known & is_clear[:, None])[rows]
        targets = example.targets[rows]
        yield example.only_relations()._replace(
            instance=instance, targets=targets, is_known=is_known
        )


def as_example(sentence: Sentence) -> Example:
    example = example_of(sentence.record, (), _QUESTIONS)
    entities = example.instance.entities
    for row, (head, tail) in enumerate(example.instance.pairs.tolist()):
        ends = entities[head].mentions, entities[tail].mentions
        if is_among(ends, sentence.effects):
            true, known = [POSITIVE, CID], [*BIORED_LABELS, CID]
        elif is_among(ends, sentence.treatments):
            true, known = [NEGATIVE], [*BIORED_LABELS, CID]
        else:
            true, known = [], [POSITIVE, CID, *[ASSOCIATION] * sentence.is_denial]
        example.targets[row] = [label in true for label in LABELS]
        example.is_known[row] = [label in known for label in LABELS]
    return example


def is_among(ends: Sequence[Sequence[Offsets]], pairs: Sequence[tuple[Offsets, Offsets]]) -> bool:
    return any(
        all(
            any(a < end and start < b for a, b in own)
            for own, (start, end) in zip(ends, pair, strict=True)
        )
        for pair in pairs
    )


def _phee(line: str) -> Sentence:
    fields = json.loads(line)
    effects, treatments = [], []
    for event in fields["annotations"][0]["events"]:
        if event.get("Negated", {}).get("value"):
            continue
        treatment = event.get("Treatment", {})
        drugs = _spans(treatment.get("Drug"))
        treatments += [
            (d, disorder) for d in drugs for disorder in _spans(treatment.get("Disorder"))
        ]
        if event["event_type"] == "Adverse_event":
            effects += [(d, effect) for d in drugs for effect in _spans(event.get("Effect"))]
    return Sentence(fields["context"], effects, treatments)


def _spans(argument: dict[str, Any] | None) -> list[Offsets]:
    parts = zip(argument["start"], argument["text"], strict=True) if argument else ()
    return [(at, at + len(text)) for own in parts for at, text in zip(*own, strict=True)]


def _places(name: str, text: str) -> list[Offsets]:
    return [match.span() for match in re.finditer(re.escape(name), text)]


def _lines(name: str) -> list[str]:
    with open_text(fetch(SOURCES[name]), DEFAULT_ENCODING) as file:
        return [line for line in file if line.strip()]


def running_sentences(paths: Iterable[Path]) -> Iterator[str]:
    for path in (path for path in paths if not path.name.startswith(_HELD_OUT_FILES)):
        with open_text(path, DEFAULT_ENCODING) as lines:
            for line in lines:
                bounds = pairwise([0, *sentence_starts(line), len(line)])
                yield from (line[a:b].strip() for a, b in bounds if b - a <= _MAX_CHARACTERS)
