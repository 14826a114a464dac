"""`doc._.relations`: a view of the stored links, with Spans in place of offsets."""

from collections.abc import Iterable
from dataclasses import dataclass

from spacy.tokens import Doc, Span

from .annotation import Group, Link, Offsets, group_of_one
from .errors import DocRelError
from .mentions import mention_from_span
from .sentences import Sentences, find_sentences
from .storage import load_links, store_links


@dataclass(frozen=True)
class Entity:
    """A thing that the text mentions. It is `linked` when `id` is a knowledge-base ID."""

    id: str
    label: str
    mentions: tuple[Span, ...]
    linked: bool = False

    @property
    def text(self) -> str:
        """The first mention's text. A corpus may relate an entity that it never mentions."""
        return self.mentions[0].text if self.mentions else ""


@dataclass(frozen=True)
class Relation:
    head: Entity
    label: str
    tail: Entity
    score: float | None = None
    evidence: tuple[Span, ...] = ()
    is_cross_sentence: bool | None = None

    def __repr__(self) -> str:
        score = "" if self.score is None else f", score={self.score:.2f}"
        return f"Relation({self.head.text!r}, {self.label!r}, {self.tail.text!r}{score})"


Triple = tuple[Span | Entity, str, Span | Entity]


def has_relations(doc: Doc) -> bool:
    """Tell a Doc that is annotated, even with no relations, from one that is not."""
    return load_links(doc) is not None


def get_relations(doc: Doc) -> tuple[Relation, ...]:
    links = load_links(doc) or []
    groups = {group for link in links for group in (link.head, link.tail)}
    entities = {group: _entity(doc, group) for group in groups}
    undecided = any(link.is_cross_sentence is None for link in links)
    sentences = find_sentences(doc) if undecided else None
    return tuple(
        Relation(
            entities[link.head],
            link.label,
            entities[link.tail],
            link.score,
            tuple(_span(doc, offsets) for offsets in link.evidence),
            _is_cross_sentence(link, sentences),
        )
        for link in links
    )


def set_relations(doc: Doc, relations: Iterable[Relation | Triple]) -> None:
    """Replace the Doc's relations with `Relation`s or `(head, label, tail)` triples."""
    store_links(doc, [_link(doc, relation) for relation in relations])


def _is_cross_sentence(link: Link, sentences: Sentences | None) -> bool | None:
    if link.is_cross_sentence is None and sentences is not None:
        return sentences.separate(link.head, link.tail)
    return link.is_cross_sentence


def _entity(doc: Doc, group: Group) -> Entity:
    kb_id = group.id if group.linked else ""
    mentions = tuple(_span(doc, offsets, group.label, kb_id) for offsets in group.mentions)
    return Entity(group.id, group.label, mentions, group.linked)


def _span(doc: Doc, offsets: Offsets, label: str = "", kb_id: str = "") -> Span:
    span = doc.char_span(*offsets, label=label, kb_id=kb_id, alignment_mode="expand")
    assert span is not None, "stored offsets lie inside the text"
    return span


def _link(doc: Doc, relation: Relation | Triple) -> Link:
    if not isinstance(relation, Relation):
        head, label, tail = relation
        return Link(_group(doc, head), label, _group(doc, tail))
    return Link(
        _group(doc, relation.head),
        relation.label,
        _group(doc, relation.tail),
        None if relation.score is None else float(relation.score),
        _offsets(doc, relation.evidence),
        relation.is_cross_sentence,
    )


def _group(doc: Doc, argument: Span | Entity) -> Group:
    if isinstance(argument, Entity):
        return Group(argument.id, argument.label, _offsets(doc, argument.mentions), argument.linked)
    if not isinstance(argument, Span):
        raise DocRelError(f"A relation's head and tail are Spans or Entities, not {argument!r}.")
    return group_of_one(mention_from_span(argument))._replace(mentions=_offsets(doc, [argument]))


def _offsets(doc: Doc, spans: Iterable[Span]) -> tuple[Offsets, ...]:
    offsets = []
    for span in spans:
        if span.doc is not doc and span.doc.text != doc.text:
            raise DocRelError(f"The span {span.text!r} is from another text. Use this Doc's spans.")
        offsets.append((span.start_char, span.end_char))
    return tuple(offsets)


# Other libraries claim this name too, so nothing in this package reads it.
if not Doc.has_extension("relations"):
    Doc.set_extension("relations", getter=get_relations, setter=set_relations)
