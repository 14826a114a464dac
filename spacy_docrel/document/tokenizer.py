"""spaCy's own tokenizer, made to use its cache. It gives the same tokens."""

from typing import Any

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

# spaCy's 10,000 are too few for the words of scientific text.
_CACHE_SIZE = 200_000


class CachingTokenizer(Tokenizer):
    """spaCy caches no word that comes after a special case, and a line end or "e.g." is one. So
    this reads a text's other words first. On abstracts it is then several times as fast."""

    def __call__(self, text: str) -> Doc:
        if not self.vocab.in_memory_zone:
            words = (word for word in dict.fromkeys(text.split()) if word not in self.rules)
            # A special case that has a comma or a bracket on it mostly has a stop in it.
            super().__call__(" ".join(sorted(words, key=lambda word: "." in word[:-1])))
        return super().__call__(text)


def with_caching_tokenizer(nlp: Language) -> Language:
    """Return the pipeline. A tokenizer of another kind than spaCy's own is kept."""
    own: Any = nlp.tokenizer
    if type(own) is Tokenizer:
        _, settings, *_ = own.__reduce__()
        nlp.tokenizer = CachingTokenizer(*settings, own.faster_heuristics, _CACHE_SIZE)
    return nlp
