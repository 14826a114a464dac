"""Where a Doc keeps its mentions."""

from collections.abc import Iterable

from spacy.tokens import Doc, Span

from .annotation import Mention

# Readers fill this span group, since `doc.ents` cannot hold overlapping mentions.
MENTIONS_KEY = "mentions"
_UNLINKED = frozenset({"", "-", "-1", "NIL"})


def find_mentions(doc: Doc, spans_key: str | None = None) -> list[Mention]:
    """Return the mentions in text order, whatever order the Doc has them in."""
    spans = _mention_spans(doc, spans_key) or ()
    return sorted({mention_from_span(span) for span in spans if span.end_char > span.start_char})


def has_mentions(doc: Doc, spans_key: str | None = None) -> bool:
    """Tell whether anything has looked for mentions in the Doc, even if it found none."""
    return _mention_spans(doc, spans_key) is not None


def mention_from_span(span: Span) -> Mention:
    return Mention(span.start_char, span.end_char, span.label_, _kb_id(span), span.id_)


def is_linked(kb_id: str) -> bool:
    return kb_id not in _UNLINKED


def _mention_spans(doc: Doc, spans_key: str | None) -> Iterable[Span] | None:
    for key in (spans_key, MENTIONS_KEY):
        if key is not None and key in doc.spans:
            return doc.spans[key]
    return doc.ents if doc.has_annotation("ENT_IOB") else None


def _kb_id(span: Span) -> str:
    if is_linked(span.kb_id_):
        return span.kb_id_
    # scispaCy's linker leaves `kb_id_` empty and lists (ID, score) pairs, best first.
    if Span.has_extension("kb_ents") and span._.kb_ents:
        return span._.kb_ents[0][0]
    return ""
