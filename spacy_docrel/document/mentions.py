"""Where a Doc keeps its mentions."""

from collections.abc import Sequence

from spacy.tokens import Doc, Span, SpanGroup

from .annotation import Mention
from .identifiers import composite_ids, has_id

# Readers fill this span group, since `doc.ents` cannot hold overlapping mentions.
MENTIONS_KEY = "mentions"


def find_mentions(doc: Doc, spans_key: str | None = None) -> list[Mention]:
    """Return the mentions in text order, whatever order the Doc has them in."""
    spans = _mention_spans(doc, spans_key) or ()
    mentions = {mention_from_span(span) for span in spans if span.end_char > span.start_char}
    if isinstance(spans, SpanGroup):
        return sorted(mentions)
    # A span group has a composite mention once for each ID, and `doc.ents` has them joined.
    return sorted(m._replace(kb_id=own) for m in mentions for own in composite_ids(m.kb_id))


def count_mentions(doc: Doc, spans_key: str | None = None) -> int:
    return len(_mention_spans(doc, spans_key) or ())


def has_mentions(doc: Doc, spans_key: str | None = None) -> bool:
    """Tell whether anything has looked for mentions in the Doc, even if it found none."""
    return _mention_spans(doc, spans_key) is not None


def mention_from_span(span: Span) -> Mention:
    return Mention(span.start_char, span.end_char, span.label_, _kb_id(span), span.id_)


def forget_mentions(doc: Doc, spans_key: str | None = None) -> Doc:
    """Return the Doc, now as if nothing had looked for mentions in it."""
    for key in filter(None, (spans_key, MENTIONS_KEY)):
        doc.spans.pop(key, None)
    doc.set_ents([], default="missing")
    return doc


def _mention_spans(doc: Doc, spans_key: str | None) -> Sequence[Span] | SpanGroup | None:
    if spans_key is not None and spans_key in doc.spans:
        return doc.spans[spans_key]
    spans = doc.spans.get(MENTIONS_KEY)
    return doc.ents if not spans and doc.has_annotation("ENT_IOB") else spans


def _kb_id(span: Span) -> str:
    if has_id(span.kb_id_):
        return span.kb_id_
    # scispaCy's linker leaves `kb_id_` empty and lists (ID, score) pairs, best first.
    if Span.has_extension("kb_ents") and span._.kb_ents:
        return span._.kb_ents[0][0]
    return ""
