"""Running a whole pipeline on documents that may bring their own entities."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from spacy.language import Language
from spacy.tokens import Doc

from ..document.mentions import count_mentions, forget_mentions
from .loading import relation_component
from .stages import entity_finders


def extract(nlp: Language, docs: Iterable[Doc]) -> Iterator[Doc]:
    """Run the pipeline. A Doc that has entities keeps them. The others get the pipeline's."""
    spans_key = relation_component(nlp).settings.spans_key

    def from_raw_text(nlp: Language, docs: Iterable[Doc]) -> Iterator[Doc]:
        # With `ents = []`, a Doc says that no token is an entity, and spaCy's NER would obey.
        return nlp.pipe(forget_mentions(doc, spans_key) for doc in docs)

    for has_entities, run in groupby(docs, key=lambda doc: count_mentions(doc, spans_key) > 0):
        yield from (relate if has_entities else from_raw_text)(nlp, run)


def relate(nlp: Language, docs: Iterable[Doc]) -> Iterator[Doc]:
    """Run the pipeline on the entities that the Docs have, even if they have none."""
    return nlp.pipe(docs, disable=entity_finders(nlp))
