"""The plain annotated document that formats read and write, and its way to and from a Doc."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans, get_words_and_spaces

from ..document.annotation import Mention, Relation
from ..document.content import Content
from ..document.coverage import EVERYTHING, Coverage
from ..document.mentions import MENTIONS_KEY, find_mentions
from ..document.recent import text_of
from ..document.sentences import Segmentation
from ..document.storage import (
    get_metadata,
    load_coverage,
    load_relations,
    load_source,
    set_metadata,
    store_coverage,
    store_relations,
    store_source,
)
from ..errors import DocRelError


@dataclass
class Record:
    """`relations` is None when the relations are not annotated. `details` holds, under a format's
    name, what only that format has, so that it can be written back."""

    id: str
    text: str
    mentions: list[Mention] = field(default_factory=list)
    relations: list[Relation] | None = None
    details: dict[str, Any] = field(default_factory=dict)
    coverage: Coverage = EVERYTHING
    metadata: dict[str, str] = field(default_factory=dict)

    def content(self, segmentation: Segmentation = "sentences") -> Content:
        return Content(self.text, self.mentions, segmentation)


# Converting needs no tokens, so a record becomes a Doc only for a pipeline or a `.spacy` file.
Document = Record | Doc


def as_doc(document: Document, nlp: Language) -> Doc:
    return document if isinstance(document, Doc) else to_doc(document, nlp)


def as_docs(documents: Iterable[Document], nlp: Language) -> Iterator[Doc]:
    return (as_doc(document, nlp) for document in documents)


def as_record(document: Document, number: int) -> Record:
    """A document that was not read from a file is named by its number."""
    record = from_doc(document) if isinstance(document, Doc) else document
    return record if record.id else replace(record, id=str(number))


def as_records(documents: Iterable[Document]) -> Iterator[Record]:
    return (as_record(document, number) for number, document in enumerate(documents, start=1))


def count(document: Document) -> dict[str, int]:
    if isinstance(document, Doc):
        mentions, relations = find_mentions(document), load_relations(document)
    else:
        mentions, relations = document.mentions, document.relations
    n_mentions = len({mention[:3] for mention in mentions})
    return {"documents": 1, "mentions": n_mentions, "relations": len(relations or ())}


def to_doc(record: Record, nlp: Language) -> Doc:
    if len(record.text) > nlp.max_length:
        raise DocRelError(
            f"Document {record.id} has {len(record.text):,} characters, and the limit is "
            f"{nlp.max_length:,} (`nlp.max_length`). Split it."
        )
    breaks = sorted({offset for mention in record.mentions for offset in mention[:2]})
    doc = _split_tokens(_tokenize(record.text, nlp), breaks)
    if record.mentions:
        starts = doc.to_array("IDX").tolist()
        spans = [
            Span(
                doc,
                bisect_left(starts, start),
                bisect_left(starts, end),
                label,
                kb_id=kb_id,
                span_id=name,
            )
            for start, end, label, kb_id, name in record.mentions
        ]
        doc.spans[MENTIONS_KEY] = spans
        doc.set_ents(filter_spans(spans))
    store_source(doc, record.id, record.details)
    store_coverage(doc, record.coverage)
    if record.metadata:
        set_metadata(doc, record.metadata)
    if record.relations is not None:
        store_relations(doc, record.relations)
    return doc


def from_doc(doc: Doc) -> Record:
    doc_id, details = load_source(doc)
    mentions, relations = find_mentions(doc), load_relations(doc)
    # The relations may rest on a span group that only the component knows of.
    places = {mention[:2] for mention in mentions}
    mentions += {
        Mention(start, end, entity.label, entity.id if entity.linked else "")
        for relation in relations or ()
        for entity in (relation.head, relation.tail)
        for start, end in entity.mentions
        if (start, end) not in places
    }
    about = details, load_coverage(doc), get_metadata(doc)
    return Record(doc_id, text_of(doc), sorted(mentions), relations, *about)


def _tokenize(text: str, nlp: Language) -> Doc:
    doc = nlp.make_doc(text)
    if text_of(doc) == text:
        return doc
    # Some languages' tokenizers change white space, which would shift every offset after it.
    words, spaces = get_words_and_spaces([token.text for token in doc], text)
    return Doc(nlp.vocab, words=words, spaces=spaces)


def _split_tokens(doc: Doc, breaks: list[int]) -> Doc:
    """Return a Doc in which a token starts or ends at each of the sorted offsets."""
    starts, lengths = doc.to_array(["IDX", "LENGTH"]).reshape(-1, 2).T
    if {*starts.tolist(), *(starts + lengths).tolist()}.issuperset(breaks):
        return doc
    words, spaces = [], []
    for token in doc:
        start, word = token.idx, token.text
        inside = breaks[bisect_right(breaks, start) : bisect_left(breaks, start + len(word))]
        if inside:
            cuts = [0, *(offset - start for offset in inside)]
            words += [word[a:b] for a, b in pairwise(cuts)]
            spaces += [False] * len(inside)
            word = word[cuts[-1] :]
        words.append(word)
        spaces.append(bool(token.whitespace_))
    return Doc(doc.vocab, words=words, spaces=spaces)
