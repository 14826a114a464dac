"""Loading the pipeline that a user names, and finding its relation components."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ..errors import DocRelError
from . import bundles
from .component import DocRelation
from .described import is_description, load_described, read_description


def load(
    name: str | Path, *, config: dict[str, Any] | None = None, exclude: tuple[str, ...] = ()
) -> Language:
    """Load a pipeline that ships in the package, or the one that a `.yml` file describes.
    The options are for the former, and are those of `spacy.load`."""
    if not is_description(name):
        return bundles.load(str(name), config=config, exclude=exclude)
    if config or exclude:
        raise DocRelError(f"{name}: a description takes no options. Put the settings in the file.")
    return load_described(Path(name))


def pipeline_files(name: str) -> list[Path]:
    """Return those that its predictions depend on."""
    if not is_description(name):
        folders = [pipeline_folder(name)]
    else:
        description = read_description(Path(name))
        named = (own for own in (description.entities, description.model) if isinstance(own, str))
        folders = [Path(own) for own in named if Path(own).is_absolute()]
    files = (file for folder in folders for file in sorted(folder.rglob("*")))
    own = [file for file in files if file.is_file() and "__pycache__" not in file.parts]
    return own + [Path(name).resolve()] * is_description(name)


def pipeline_folder(name: str) -> Path:
    if _is_bundled(name):
        return bundles.folder_of(name)
    if spacy.util.is_package(name):
        return spacy.util.get_package_path(name)
    if not Path(name, "meta.json").is_file():
        raise DocRelError(
            f"{name}: this is neither a pipeline's folder, such as training/model-best, nor an "
            f"installed pipeline, nor a .yml file, nor one of: {', '.join(bundles.BUNDLED)}."
        )
    return Path(name).resolve()


def load_pipeline(
    name: str,
    *,
    threshold: float | None = None,
    label_map: Mapping[str, str] | None = None,
    gpu_id: int = -1,
) -> Language:
    """Load a pipeline that has a `doc_relation` component, however a user may name it."""
    if gpu_id >= 0 and not spacy.prefer_gpu(gpu_id):
        raise DocRelError("--gpu-id needs a GPU and cupy. Install cupy, or leave the option out.")
    if not is_description(name):
        pipeline_folder(name)
    try:
        nlp = load(name) if _is_bundled(name) or is_description(name) else spacy.load(name)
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
        names = {**component.settings.label_map, **(label_map or {})}
        component.settings = replace(component.settings, label_map=names)
    _check_targets(nlp, label_map or {})
    return nlp


def relation_component(nlp: Language) -> DocRelation:
    """Where there are several, the last one's settings say how the relations are scored."""
    return relation_components(nlp)[-1]


def relation_components(nlp: Language) -> list[DocRelation]:
    components = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, DocRelation)]
    if not components:
        raise DocRelError(f"The pipeline has no doc_relation component, only {nlp.pipe_names}.")
    return components


def _check_targets(nlp: Language, label_map: Mapping[str, str]) -> None:
    schemas = [component.learned.schema for component in relation_components(nlp)]
    for old, new in label_map.items():
        if all(schema.type_id(new.casefold()) is None for schema in schemas):
            known = sorted({name for schema in schemas for name in schema.entity_types})
            raise DocRelError(
                f"--label-map {old}={new}: the model has no entity label {new!r}. "
                f"Choose from: {', '.join(known)}."
            )


def _is_bundled(name: str) -> bool:
    # A folder of corpus files may well be called "cdr" too.
    return name in bundles.BUNDLED and not Path(name, "meta.json").is_file()
