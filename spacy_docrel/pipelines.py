"""Running a whole pipeline on documents that may bring their own entities."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from . import bundles
from .component import DocRelation
from .errors import DocRelError
from .mentions import has_mentions

_ENTITY_ATTRIBUTES = {"doc.ents", "doc.spans", "token.ent_kb_id"}


def load_pipeline(name: str, *, threshold: float | None = None) -> Language:
    """Load a pipeline that has a `doc_relation` component: bundled, in a folder or installed."""
    # A folder of corpus files may well be called "cdr" too.
    is_bundled = name in bundles.BUNDLED and not Path(name, "meta.json").is_file()
    try:
        nlp = bundles.load(name) if is_bundled else spacy.load(name)
    except OSError as error:
        raise DocRelError(
            f"{name}: this is neither a pipeline's folder, such as training/model-best, nor an "
            f"installed pipeline, nor one of: {', '.join(bundles.BUNDLED)} ({error})"
        ) from error
    component = relation_component(nlp)
    if threshold is not None:
        component.threshold = threshold
    return nlp


def relation_component(nlp: Language) -> DocRelation:
    """Return the last `doc_relation` component, whose relations are those left on a Doc."""
    components = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, DocRelation)]
    if not components:
        raise DocRelError(f"The pipeline has no doc_relation component, only {nlp.pipe_names}.")
    return components[-1]


def entity_finders(nlp: Language) -> list[str]:
    return [
        name for name in nlp.pipe_names if _ENTITY_ATTRIBUTES & set(nlp.get_pipe_meta(name).assigns)
    ]


def extract(nlp: Language, docs: Iterable[Doc]) -> Iterator[Doc]:
    """Run the pipeline, except that Docs which have entities keep them as they are."""
    spans_key = relation_component(nlp).reading.spans_key
    for has_entities, run in groupby(docs, key=lambda doc: has_mentions(doc, spans_key)):
        yield from nlp.pipe(run, disable=entity_finders(nlp) if has_entities else ())
