"""The plain annotated document that formats read and write, and its way to and from a Doc."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..annotation import Link, Mention
from ..errors import DocRelError
from ..mentions import MENTIONS_KEY, find_mentions
from ..storage import load_links, load_source, store_links, store_source


@dataclass
class Record:
    """`links` is None when the relations are not annotated. `details` holds, under a format's
    name, what only that format has, so that it can be written back."""

    id: str
    text: str
    mentions: list[Mention] = field(default_factory=list)
    links: list[Link] | None = None
    details: dict[str, Any] = field(default_factory=dict)


def to_doc(record: Record, nlp: Language) -> Doc:
    if len(record.text) > nlp.max_length:
        raise DocRelError(
            f"Document {record.id} has {len(record.text):,} characters, and the limit is "
            f"{nlp.max_length:,} (`nlp.max_length`). Split it."
        )
    breaks = sorted({offset for mention in record.mentions for offset in mention[:2]})
    doc = _split_tokens(nlp.make_doc(record.text), breaks)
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
    if record.links is not None:
        store_links(doc, record.links)
    return doc


def from_doc(doc: Doc, number: int) -> Record:
    """A Doc that was not read from a file is named by its number."""
    doc_id, details = load_source(doc)
    mentions, links = find_mentions(doc), load_links(doc)
    # The links may rest on a span group that only the component knows of.
    places = {mention[:2] for mention in mentions}
    mentions += {
        Mention(start, end, group.label, group.id if group.linked else "")
        for link in links or ()
        for group in (link.head, link.tail)
        for start, end in group.mentions
        if (start, end) not in places
    }
    return Record(doc_id or str(number), doc.text, sorted(mentions), links, details)


def _split_tokens(doc: Doc, breaks: list[int]) -> Doc:
    """Return a Doc in which a token starts or ends at each of the sorted offsets."""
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
    return doc if len(words) == len(doc) else Doc(doc.vocab, words=words, spaces=spaces)
