"""The settings that suit a training set."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..document.entities import Grouping
from ..document.gold import Gold
from ..document.identifiers import is_linked, standard_type
from ..document.reader import DocReader
from ..document.sentences import Segmentation
from ..document.words import word_keys
from ..errors import DocRelError
from ..features.schema import Sample
from ..formats.record import Record
from ..vectors import load_vectors

# Enough to tell the kind of data by.
_SAMPLE = 2_000
_REACHED_SHARES = (0.95, 0.99)
_MAX_DISTANCE = 8
_MIN_KNOWN_WORDS = 0.7
_EXCERPT_CHARACTERS = 50_000
_MIRRORED_SHARE, _MIN_MIRRORED = 0.8, 6


@dataclass(frozen=True)
class Plan:
    reader: DocReader
    max_distance: int | None
    exclusive: bool
    n_documents: int
    words_per_document: float
    has_kb_ids: bool
    is_english: bool
    relations_per_document: float = 1.0
    # A little of the text, to tell its field by.
    excerpts: tuple[str, ...] = ()

    @property
    def is_protocol(self) -> bool:
        return self.reader.grouping == "mention" and self.reader.segmentation == "lines"


def gold_of(record: Record, reader: DocReader) -> Gold:
    content = record.content(reader.segmentation)
    return Gold(content, record.relations or [], reader.grouping, reader.symmetric, record.coverage)


def make_plan(
    records: Sequence[Record], grouping: Grouping | None = None, symmetric: Sequence[str] = ()
) -> Plan:
    annotated = [record for record in records if record.relations is not None]
    labels = {relation.label for record in annotated for relation in record.relations or ()}
    if not labels:
        raise DocRelError("The training data has no relations. Give an annotated corpus.")
    if unknown := sorted(set(symmetric) - labels):
        raise DocRelError(f"There is no label {unknown[0]!r}. The labels are: {sorted(labels)}.")
    # By content, so that the order of the documents has no say.
    sample = sorted(annotated, key=lambda record: (not record.relations, record.text))[:_SAMPLE]
    reader = DocReader(
        grouping=grouping or ("entity" if _relates_ids(sample) else "mention"),
        segmentation=_segmentation(sample),
        label_map=_merged_types(annotated),
        symmetric=frozenset(symmetric) | _annotated_both_ways(annotated),
    )
    words = Counter(word for record in sample for word in word_keys(record.content().plain.text))
    return Plan(
        reader=reader,
        max_distance=_max_distance(sample, reader) if reader.grouping == "mention" else None,
        exclusive=len(labels) > 1 and all(map(_has_one_label_a_pair, annotated)),
        n_documents=len(annotated),
        words_per_document=words.total() / len(sample),
        relations_per_document=sum(len(own.relations or ()) for own in annotated) / len(annotated),
        has_kb_ids=any(is_linked(m.kb_id) for record in sample for m in record.mentions),
        is_english=_known_share(words) >= _MIN_KNOWN_WORDS,
        excerpts=_excerpts(sample),
    )


def _relates_ids(records: Sequence[Record]) -> bool:
    """Tools that link mentions still say which are one entity, by giving them IDs."""
    has_id = []
    for record in records:
        linked = {mention[:2] for mention in record.mentions if mention.kb_id}
        entities = (
            entity
            for relation in record.relations or ()
            for entity in (relation.head, relation.tail)
        )
        has_id += [entity.linked or not linked.isdisjoint(entity.mentions) for entity in entities]
    return 2 * sum(has_id) > len(has_id)


def _merged_types(records: Sequence[Record]) -> dict[str, str]:
    """Two names for one type, such as `GENE-Y` and `GENE-N`, are one to the model. Other data will
    have a third."""
    labels = {mention.label.casefold() for record in records for mention in record.mentions}
    n_names = Counter(map(standard_type, labels))
    return {own: kind for own in sorted(labels) if n_names[kind := standard_type(own)] > 1}


def _annotated_both_ways(records: Sequence[Record]) -> frozenset[str]:
    """Some tools know only arrows, so annotators draw two for a relation that has no direction."""
    n_claims: Counter[str] = Counter()
    n_mirrored: Counter[str] = Counter()
    for record in records:
        claims = {relation[:3] for relation in record.relations or ()}
        n_claims.update(label for _, label, _ in claims)
        n_mirrored.update(label for a, label, b in claims if a != b and (b, label, a) in claims)
    return frozenset(
        label
        for label, n in n_mirrored.items()
        if n >= max(_MIRRORED_SHARE * n_claims[label], _MIN_MIRRORED)
    )


def _segmentation(records: Sequence[Record]) -> Segmentation:
    """Paragraphs have several sentences to a line, and wrapped text several lines to a sentence."""
    sentences = sum(len(record.content("sentences").sentences.offsets) for record in records)
    lines = sum(len(record.content("lines").sentences.offsets) for record in records)
    has_steps = lines >= 3 * len(records) and 0.8 * lines <= sentences <= 1.5 * lines
    return "lines" if has_steps else "sentences"


def _max_distance(records: Sequence[Record], reader: DocReader) -> int:
    samples = (Sample.of(gold_of(record, reader), reader) for record in records)
    distances = [
        min(abs(a - b) for a in sample.sentences[head] for b in sample.sentences[tail])
        for sample in samples
        for head, _, tail in sample.relations
    ]
    most, nearly_all = np.quantile(distances or [0], _REACHED_SHARES, method="higher").tolist()
    # Reach costs time and memory, so go past the usual only where much would be lost.
    return int(min(nearly_all, max(_MAX_DISTANCE, most)))


def _has_one_label_a_pair(record: Record) -> bool:
    claims = {relation[:3] for relation in record.relations or ()}
    return len(claims) == len({(head, tail) for head, _, tail in claims})


def _excerpts(records: Sequence[Record]) -> tuple[str, ...]:
    stride = sum(len(own.text) for own in records) // _EXCERPT_CHARACTERS + 1
    return tuple(own.text[:_EXCERPT_CHARACTERS] for own in records[::stride])


def _known_share(words: Counter[str]) -> float:
    """Return the share of the longer words that the bundled vectors know. Short ones are words
    in many languages."""
    known = load_vectors("biomedical").rows
    counts = {w: n for w, n in words.items() if w.isalpha() and (len(w) > 3 or not w.isascii())}
    return sum(n for word, n in counts.items() if word in known) / max(sum(counts.values()), 1)
