"""`doc._.relations`: a view of the stored relations, with Spans in place of offsets.

spaCy puts an extension's value into `Doc.to_json` as it is. So each entity and relation of the view
is also the dict that JSON shows of it.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from spacy.tokens import Doc, Span

from ..errors import DocRelError
from . import annotation
from .annotation import Offsets, entity_of
from .coverage import Coverage
from .mentions import mention_from_span
from .reader import DocReader
from .storage import load_relations, store_coverage, store_relations


@dataclass(frozen=True)
class Entity(dict[str, Any]):  # type: ignore[override]
    """A thing that the text mentions. It is `linked` when `id` is a knowledge-base ID."""

    id: str
    label: str
    mentions: tuple[Span, ...]
    linked: bool = False

    def __post_init__(self) -> None:
        self.update(vars(self), text=self.text, mentions=_places(self.mentions))

    @property
    def text(self) -> str:
        """The first mention's text. A corpus may relate an entity that it never mentions."""
        return self.mentions[0].text if self.mentions else ""


@dataclass(frozen=True)
class Relation(dict[str, Any]):  # type: ignore[override]
    """What the text says of two entities. Only a predicted relation has a score."""

    head: Entity
    label: str
    tail: Entity
    score: float | None = None
    evidence: tuple[Span, ...] = ()
    is_cross_sentence: bool | None = None

    def __post_init__(self) -> None:
        self.update(vars(self), evidence=_places(self.evidence))

    def __repr__(self) -> str:
        score = "" if self.score is None else f", score={self.score:.2f}"
        return f"Relation({self.head.text!r}, {self.label!r}, {self.tail.text!r}{score})"


Triple = tuple[Span | Entity, str, Span | Entity]


def has_relations(doc: Doc) -> bool:
    """Tell a Doc that is annotated, even with no relations, from one that is not."""
    return load_relations(doc) is not None


def get_relations(doc: Doc) -> tuple[Relation, ...]:
    """Return what `doc._.relations` does, also where another library owns that name."""
    stored = load_relations(doc) or []
    if any(relation.is_cross_sentence is None for relation in stored):
        separate = DocReader().content(doc).sentences.separate
        stored = [
            own._replace(is_cross_sentence=separate(own.head, own.tail))
            if own.is_cross_sentence is None
            else own
            for own in stored
        ]
    arguments = {entity for relation in stored for entity in (relation.head, relation.tail)}
    entities = {entity: _with_spans(doc, entity) for entity in arguments}
    return tuple(
        Relation(entities[head], label, entities[tail], score, _spans(doc, evidence), is_cross)
        for head, label, tail, score, evidence, is_cross in stored
    )


def set_relations(doc: Doc, relations: Iterable[Relation | Triple | Mapping[str, Any]]) -> None:
    """Replace the Doc's relations with `Relation`s, their JSON, or `(head, label, tail)`."""
    store_relations(doc, [_plain_relation(doc, relation) for relation in relations])


def set_coverage(
    doc: Doc,
    *,
    labels: Iterable[str] | None = None,
    type_pairs: Iterable[tuple[str, str]] | None = None,
    entity_labels: Iterable[str] | None = None,
    spans: Iterable[Span] | None = None,
) -> None:
    """Say that only these were annotated, so that the rest is neither learned nor scored.
    What is not given was annotated in full."""
    if isinstance(labels, str) or isinstance(entity_labels, str):
        raise DocRelError('Give a list of labels, such as ["causes"], and not one string.')
    pairs = None if type_pairs is None else list(type_pairs)
    if any(isinstance(pair, str) or len(pair) != 2 for pair in pairs or ()):
        raise DocRelError('Give a list of type pairs, such as [("Chemical", "Disease")].')
    parts = None if spans is None else list(spans)
    _check_text(doc, parts or ())
    coverage = Coverage(
        None if labels is None else list(labels),
        pairs,
        None if entity_labels is None else list(entity_labels),
        None if parts is None else [(span.start_char, span.end_char) for span in parts],
    )
    store_coverage(doc, coverage)


def _with_spans(doc: Doc, entity: annotation.Entity) -> Entity:
    mentions = _spans(doc, entity.mentions, entity.label, entity.id if entity.linked else "")
    return Entity(entity.id, entity.label, mentions, entity.linked)


def _spans(
    doc: Doc, places: Iterable[Offsets], label: str = "", kb_id: str = ""
) -> tuple[Span, ...]:
    spans = (doc.char_span(*place, label, kb_id, alignment_mode="expand") for place in places)
    return tuple(span for span in spans if span is not None)


def _places(spans: Iterable[Span]) -> list[list[int]]:
    return [[span.start_char, span.end_char] for span in spans]


def _plain_relation(doc: Doc, relation: Triple | Mapping[str, Any]) -> annotation.Relation:
    if not isinstance(relation, Mapping):
        head, label, tail = relation
        return annotation.Relation(_plain_entity(doc, head), label, _plain_entity(doc, tail))
    _check_text(doc, getattr(relation, "evidence", ()))
    return annotation.Relation(
        _plain_entity(doc, relation["head"]),
        relation["label"],
        _plain_entity(doc, relation["tail"]),
        None if relation["score"] is None else float(relation["score"]),
        tuple(map(tuple, relation["evidence"])),
        relation["is_cross_sentence"],
    )


def _plain_entity(doc: Doc, argument: Span | Mapping[str, Any]) -> annotation.Entity:
    if isinstance(argument, Span):
        _check_text(doc, [argument])
        return entity_of(mention_from_span(argument))
    if not isinstance(argument, Mapping):
        raise DocRelError(f"A relation's head and tail are Spans or Entities, not {argument!r}.")
    _check_text(doc, getattr(argument, "mentions", ()))
    mentions = tuple(map(tuple, argument["mentions"]))
    return annotation.Entity(argument["id"], argument["label"], mentions, argument["linked"])


def _check_text(doc: Doc, spans: Iterable[Span]) -> None:
    for span in spans:
        if span.doc is not doc and span.doc.text != doc.text:
            raise DocRelError(f"The span {span.text!r} is from another text. Use this Doc's spans.")


# Other libraries claim this name too, so nothing in this package reads it.
if not Doc.has_extension("relations"):
    Doc.set_extension("relations", getter=get_relations, setter=set_relations)
