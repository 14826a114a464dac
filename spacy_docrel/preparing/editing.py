"""Preparing annotations for training: renaming labels, and setting documents aside for dev."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from spacy.tokens import Doc, Span

from ..document.annotation import Entity, Relation
from ..document.coverage import Coverage
from ..document.storage import load_coverage, load_relations, store_coverage, store_relations
from ..errors import DocRelError
from ..formats.record import Document, Record

DEV_SHARE = 0.2

_NO_RELATION = re.compile(r"no[\W_]?rel(ation)?|none|n/?a|nr|un-?related|false", re.IGNORECASE)


def seems_negative(label: str) -> bool:
    return bool(_NO_RELATION.fullmatch(label))


@dataclass
class Relabeller:
    """Renames the labels of relations and entities, and removes relations that say "none"."""

    names: Mapping[str, str]
    negatives: Collection[str]
    relation_labels: Counter[str] = field(default_factory=Counter)
    entity_labels: set[str] = field(default_factory=set)

    def __call__(self, document: Document) -> Document:
        if isinstance(document, Doc):
            return self._edit_doc(document)
        mentions = document.mentions
        if self.names:
            mentions = [m._replace(label=self._entity_label(m.label)) for m in mentions]
        relations, coverage = self._relations(document.relations), self._coverage(document.coverage)
        return replace(document, mentions=mentions, relations=relations, coverage=coverage)

    def check_all_found(self) -> None:
        found = self.relation_labels.keys() | self.entity_labels
        unknown = (self.names.keys() - found) | (set(self.negatives) - self.relation_labels.keys())
        if unknown:
            raise DocRelError(f"The input has no label {min(unknown)!r}. It has: {sorted(found)}.")

    def _relations(self, relations: list[Relation] | None) -> list[Relation] | None:
        if relations is None:
            return None
        self.relation_labels.update(relation.label for relation in relations)
        kept = [relation for relation in relations if relation.label not in self.negatives]
        if not self.names:
            return kept
        return [
            relation._replace(
                head=self._entity(relation.head),
                label=self.names.get(relation.label, relation.label),
                tail=self._entity(relation.tail),
            )
            for relation in kept
        ]

    def _coverage(self, coverage: Coverage) -> Coverage:
        return coverage.renamed(lambda label: self.names.get(label, label))

    def _entity(self, entity: Entity) -> Entity:
        return entity._replace(label=self.names.get(entity.label, entity.label))

    def _entity_label(self, label: str) -> str:
        self.entity_labels.add(label)
        return self.names.get(label, label)

    def _edit_doc(self, doc: Doc) -> Doc:
        def renamed(spans: Iterable[Span]) -> list[Span]:
            return [
                Span(doc, s.start, s.end, self._entity_label(s.label_), kb_id=s.kb_id, span_id=s.id)
                for s in spans
            ]

        if (relations := self._relations(load_relations(doc))) is not None:
            store_relations(doc, relations)
        if self.names:
            store_coverage(doc, self._coverage(load_coverage(doc)))
            doc.set_ents(renamed(doc.ents), default="unmodified")
            for key in list(doc.spans):
                doc.spans[key] = renamed(doc.spans[key])
        return doc


def coverage_of(corpus: Iterable[Record]) -> Coverage:
    """Take it that the annotators looked for what occurs anywhere in the corpus, and no more."""
    labels: set[str] = set()
    type_pairs: set[tuple[str, str]] = set()
    entity_labels: set[str] = set()
    for record in corpus:
        entity_labels.update(mention.label for mention in record.mentions)
        labels.update(own.label for own in record.relations or ())
        type_pairs.update((own.head.label, own.tail.label) for own in record.relations or ())
    return Coverage(sorted(labels), sorted(type_pairs), sorted(entity_labels))


def covered(document: Document, coverage: Coverage) -> Document:
    """What the document itself says of its coverage comes first."""
    own = load_coverage(document) if isinstance(document, Doc) else document.coverage
    coverage = coverage._replace(**{k: v for k, v in own._asdict().items() if v is not None})
    if not isinstance(document, Doc):
        return replace(document, coverage=coverage)
    store_coverage(document, coverage)
    return document


def text_key(text: str, seed: int = 0) -> bytes:
    """Texts that differ only in case, spacing and punctuation have one key."""
    letters = "".join(re.findall(r"\w+", text.casefold())) or text
    return hashlib.sha256(f"{seed} {letters}".encode()).digest()[:12]


def choose_dev(keys: Iterable[bytes], share: float) -> set[bytes]:
    """Choose the lowest keys. So copies of a text stay together, and order has no say."""
    counts = Counter(keys)
    if len(counts) < 2:
        raise DocRelError("A split needs at least two different documents.")
    chosen, size, wanted = set(), 0, max(round(share * counts.total()), 1)
    for key in sorted(counts)[:-1]:
        if size >= wanted:
            break
        chosen.add(key)
        size += counts[key]
    return chosen
