"""Putting mentions onto a Doc's tokens, which another tokenizer made."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from .annotation import Mention
from .recent import text_of
from .sentences import trim

# The retokenizer takes unsigned values, and -1 means "no".
_SENT_START = {True: 1, False: 2**64 - 1, None: 0}


def add_ents(doc: Doc, mentions: Sequence[Mention]) -> None:
    """Add the mentions to `doc.ents`, unless they overlap one that is there.

    A token is split where a mention ends inside it. But if earlier components have encoded or
    parsed the tokens, those stay as they are, and the mention grows to fit them.
    """
    text, present = text_of(doc), doc.ents
    places = [trim(text, *mention[:2]) for mention in mentions]
    if not _tokens_are_in_use(doc):
        _split_tokens(doc, (offset for place in places for offset in place))
        present = doc.ents
    starts = doc.to_array("IDX").tolist()
    taken = {position for span in present for position in range(span.start, span.end)}
    spans = (
        Span(doc, bisect_right(starts, start) - 1, bisect_left(starts, end), mention.label)
        for mention, (start, end) in zip(mentions, places, strict=True)
    )
    new = filter_spans(span for span in spans if taken.isdisjoint(range(span.start, span.end)))
    doc.set_ents([*present, *new])


def _tokens_are_in_use(doc: Doc) -> bool:
    has_transformer_data = Doc.has_extension("trf_data") and doc._.trf_data is not None
    return has_transformer_data or bool(doc.tensor.size) or doc.has_annotation("DEP")


def _split_tokens(doc: Doc, offsets: Iterable[int]) -> None:
    starts, lengths = doc.to_array(["IDX", "LENGTH"]).reshape(-1, 2).T.tolist()
    cuts: dict[int, set[int]] = defaultdict(set)
    for offset in offsets:
        position = bisect_right(starts, offset) - 1
        if 0 < offset - starts[position] < lengths[position]:
            cuts[position].add(int(offset - starts[position]))
    if not cuts:
        return
    has_sentences = doc.has_annotation("SENT_START")
    with doc.retokenize() as retokenizer:
        for position, inside in cuts.items():
            token = doc[position]
            pieces = [token.text[a:b] for a, b in pairwise([0, *sorted(inside), len(token)])]
            # Each piece would otherwise start a sentence, where the token did.
            first = _SENT_START[token.is_sent_start]
            rest = [_SENT_START[False if has_sentences else None]] * len(inside)
            heads: list = [(token, number) for number in range(len(pieces))]
            retokenizer.split(token, pieces, heads, {"SENT_START": [first, *rest]})
