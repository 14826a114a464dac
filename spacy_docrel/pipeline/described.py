"""The pipeline for a `.yml` file that describes relations in words."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.language import Language
from spacy.training import Example

from ..architectures.entailment import NAME
from ..document.description import Description
from ..document.identifiers import standard_type
from ..errors import DocRelError
from ..formats.files.opening import DEFAULT_ENCODING, open_text
from . import bundles
from .defaults import Block
from .stages import entity_finders

_RELATIONS = "doc_relation"


def is_description(name: str | Path) -> bool:
    return Path(name).suffix.lower() in (".yml", ".yaml")


def read_description(path: Path) -> Description:
    """The folders that the file names are relative to it."""
    with open_text(path, DEFAULT_ENCODING) as file:
        text = file.read()
    try:
        fields = srsly.yaml_loads(text)
    except ValueError as error:
        raise DocRelError(
            f"{path}: this is not YAML. Indent with spaces, and put each sentence in quotes. "
            f"{' '.join(str(error).split()):.400}"
        ) from error
    description = Description.of(fields, path)
    folders: dict[str, Any] = {
        key: str((path.parent / name).resolve())
        for key, name in (("entities", description.entities), ("model", description.model))
        if isinstance(name, str) and name not in bundles.BUNDLED and (path.parent / name).is_dir()
    }
    return replace(description, **folders)


def load_described(path: Path) -> Language:
    description = read_description(path)
    nlp = entity_pipeline(description, path)
    component: Any = nlp.add_pipe(_RELATIONS, config=component_settings(description))
    component.initialize(lambda: [Example(nlp.make_doc(""), nlp.make_doc(""))])
    return nlp


def component_settings(description: Description) -> Block:
    return {
        "grouping": "entity",
        "symmetric": description.symmetric,
        "model": {"@architectures": NAME, "description": [description.to_json()]},
    }


def entity_pipeline(description: Description, place: object) -> Language:
    """Return the components that find the entities, if the description names any."""
    entities = description.entities
    nlp = _without_relations(entities, place) if isinstance(entities, str) else spacy.blank("en")
    if entities and not isinstance(entities, str):
        ruler: Any = nlp.add_pipe("entity_ruler", config={"phrase_matcher_attr": "LOWER"})
        ruler.add_patterns(
            [{"label": label, "pattern": term} for label in entities for term in entities[label]]
        )
    if entities:
        _check_types(description, nlp, place)
    return nlp


def _without_relations(name: str, place: object) -> Language:
    try:
        nlp = bundles.load(name) if name in bundles.BUNDLED else spacy.load(name)
    except OSError as error:
        raise DocRelError(
            f"{place}: `entities` names {name!r}, which is neither a pipeline's folder, nor an "
            f"installed pipeline, nor one of: {', '.join(bundles.BUNDLED)}."
        ) from error
    for own in [n for n in nlp.component_names if nlp.get_pipe_meta(n).factory == _RELATIONS]:
        nlp.remove_pipe(own)
    return nlp


def _check_types(description: Description, nlp: Language, place: object) -> None:
    labels = sorted({own for n in entity_finders(nlp) for own in nlp.pipe_labels.get(n, ())})
    known = {*map(standard_type, labels)}
    for claim in description.claims:
        for name in (own for own in (claim.head, claim.tail) if standard_type(own) not in known):
            raise DocRelError(
                f"{place}, relation {claim.label}: `entities` finds no {name!r}. "
                f"Choose from: {', '.join(labels)}."
            )
