"""The pipelines that ship in the package.

A bundle is a pipeline's folder in which the torch weights stand apart, at half precision, and
without the word vectors and the pretrained weights that the package has anyway.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import safetensors.torch
import spacy
from spacy.language import Language
from thinc.api import Model
from torch import Tensor

from ..architectures.pretrained import DATA, VECTORS, packaged_tensors
from ..architectures.shim import ModuleShim, module_shims
from ..errors import DocRelError
from ..vectors import load_vectors

BUNDLED = ("cdr", "wetlab")


def load(
    name: str, *, config: dict[str, Any] | None = None, exclude: tuple[str, ...] = ()
) -> Language:
    """Load a pipeline that ships in the package. The options are those of `spacy.load`."""
    check_name(name)
    return load_bundle(folder_of(name), config=config or {}, exclude=exclude)


def check_name(name: str) -> None:
    if name not in BUNDLED:
        raise DocRelError(
            f"There is no bundled pipeline {name!r}. Choose from: {', '.join(BUNDLED)}."
        )


def folder_of(name: str) -> Path:
    return DATA / name


def load_bundle(folder: Path, **options: Any) -> Language:
    nlp = spacy.load(folder, **options)
    for shim, path in _weight_files(nlp, folder):
        shim.restore(safetensors.torch.load_file(path), packaged_tensors)
    for encoder in _encoders(nlp):
        encoder.attrs["rows"] = load_vectors(VECTORS).rows
    return nlp


def save_bundle(nlp: Language, folder: Path) -> None:
    """Save a pipeline whose encoders use the bundled vectors. It is of no use afterwards."""
    states = {}
    for shim, path in _weight_files(nlp, folder):
        packaged = packaged_tensors(shim.module)
        own = {k: v for k, v in shim.module.state_dict().items() if not _equal(v, packaged.get(k))}
        states[path] = {key: tensor.cpu().half() for key, tensor in own.items()}
        shim.clear()
    for encoder in _encoders(nlp):
        encoder.attrs["rows"] = {}
    nlp.to_disk(folder)
    for path, state in states.items():
        safetensors.torch.save_file(state, path)


def _equal(tensor: Tensor, packaged: Tensor | None) -> bool:
    return packaged is not None and tensor.cpu().equal(packaged.to(tensor.dtype))


def _weight_files(nlp: Language, folder: Path) -> Iterator[tuple[ModuleShim, Path]]:
    for name, model in _models(nlp):
        for number, shim in enumerate(module_shims(model)):
            yield shim, folder / name / f"{number}.safetensors"


def _encoders(nlp: Language) -> list[Model]:
    return [node for _, model in _models(nlp) for node in model.walk() if "rows" in node.attrs]


def _models(nlp: Language) -> list[tuple[str, Model]]:
    return [(name, pipe.model) for name, pipe in nlp.components if hasattr(pipe, "model")]
