"""Running a whole pipeline on documents that may bring their own entities."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from . import bundles
from .component import DocRelation
from .errors import DocRelError
from .formats.record import Record, check_length
from .mentions import has_mentions

_ENTITY_ATTRIBUTES = {"doc.ents", "doc.spans", "token.ent_kb_id"}


def pipeline_folder(name: str) -> Path:
    if _is_bundled(name):
        return bundles.DATA / name
    if spacy.util.is_package(name):
        return spacy.util.get_package_path(name)
    if not Path(name, "meta.json").is_file():
        raise DocRelError(
            f"{name}: this is neither a pipeline's folder, such as training/model-best, nor an "
            f"installed pipeline, nor one of: {', '.join(bundles.BUNDLED)}."
        )
    return Path(name).resolve()


def load_pipeline(name: str, *, threshold: float | None = None, gpu_id: int = -1) -> Language:
    """Load a pipeline that has a `doc_relation` component: bundled, in a folder or installed."""
    if gpu_id >= 0 and not spacy.prefer_gpu(gpu_id):
        raise DocRelError("--gpu-id needs a GPU and cupy. Install cupy, or leave the option out.")
    pipeline_folder(name)
    try:
        nlp = bundles.load(name) if _is_bundled(name) else spacy.load(name)
    except DocRelError:
        raise
    except Exception as error:  # each of a pipeline's files fails in a way of its own
        raise DocRelError(
            f"{name}: cannot load this pipeline. Copy or install it again, with the packages "
            f"that it needs. The cause: {' '.join(str(error).split()):.400}"
        ) from error
    for component in relation_components(nlp):
        if threshold is not None:
            component.threshold = threshold
    return nlp


def relation_component(nlp: Language) -> DocRelation:
    """Where there are several, the last one's settings say how the relations are scored."""
    return relation_components(nlp)[-1]


def relation_components(nlp: Language) -> list[DocRelation]:
    components = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, DocRelation)]
    if not components:
        raise DocRelError(f"The pipeline has no doc_relation component, only {nlp.pipe_names}.")
    return components


def entity_finders(nlp: Language) -> list[str]:
    return [
        name for name in nlp.pipe_names if _ENTITY_ATTRIBUTES & set(nlp.get_pipe_meta(name).assigns)
    ]


def extract(nlp: Language, docs: Iterable[Doc]) -> Iterator[Doc]:
    """Run the pipeline, except that Docs which have entities keep them as they are."""
    spans_key = relation_component(nlp).reading.spans_key
    for has_entities, run in groupby(docs, key=lambda doc: has_mentions(doc, spans_key)):
        yield from nlp.pipe(run, disable=entity_finders(nlp) if has_entities else ())


def needs_no_tokens(nlp: Language) -> bool:
    """Tell whether, for a text that has its entities, `relate_records` does what `extract` does."""
    is_alone = len(nlp.pipe_names) - len(entity_finders(nlp)) == 1
    return is_alone and not relation_component(nlp).reads_tokens


def relate_records(nlp: Language, records: Sequence[Record]) -> list[Record]:
    for record in records:
        check_length(record, nlp)
    contents = [record.content for record in records]
    found = relation_component(nlp).relate(contents)
    return [
        replace(record, mentions=list(content.mentions), links=links)
        for record, content, links in zip(records, contents, found, strict=True)
    ]


def _is_bundled(name: str) -> bool:
    # A folder of corpus files may well be called "cdr" too.
    return name in bundles.BUNDLED and not Path(name, "meta.json").is_file()
