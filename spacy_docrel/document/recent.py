"""The texts that were read last. Each component of a pipeline would otherwise read them anew."""

from threading import Lock

from cachetools import LRUCache, cached
from spacy.tokens import Doc

from .plain_text import PlainText
from .sentences import Segmentation

# More than a batch of the bundled pipelines has, and about 20 MB.
_MAX_CHARACTERS = 500_000
# What it costs to keep a text, however short.
_OVERHEAD = 100


def _size(text: str) -> int:
    return len(text) + _OVERHEAD


def _tokens(doc: Doc) -> bytes:
    return doc.to_array(["ORTH", "SPACY"]).tobytes()


@cached(LRUCache(_MAX_CHARACTERS, _size), key=_tokens, lock=Lock())
def text_of(doc: Doc) -> str:
    """spaCy builds `doc.text` from the tokens each time."""
    return doc.text


@cached(LRUCache(_MAX_CHARACTERS, lambda plain: _size(plain.original)), lock=Lock())
def plain_text(original: str, segmentation: Segmentation) -> PlainText:
    return PlainText(original, segmentation)
