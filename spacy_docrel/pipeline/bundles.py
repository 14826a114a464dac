"""The pipelines that ship in the package.

A bundle is a pipeline's folder in which the torch weights stand apart, at half precision, and
without the word vectors, the pretrained weights and the linker that the package has anyway.
Its tokenizer is spaCy's own for English, and is left out too.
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
from ..document.tokenizer import with_caching_tokenizer
from ..errors import DocRelError
from ..vectors import load_vectors
from .concept_linker import LINKER_FILE, PACKAGED_LINKER

BUNDLED = ("biomed", "cdr", "wetlab")


def load(
    name: str, *, config: dict[str, Any] | None = None, exclude: tuple[str, ...] = ()
) -> Language:
    check_name(name)
    return load_bundle(folder_of(name), config=config or {}, exclude=exclude)


def check_name(name: str) -> None:
    if name not in BUNDLED:
        raise DocRelError(
            f"There is no bundled pipeline {name!r}. Choose from: {', '.join(BUNDLED)}."
        )


def folder_of(name: str) -> Path:
    return DATA / name


def load_bundle(folder: Path, exclude: tuple[str, ...] = (), **options: Any) -> Language:
    nlp = with_caching_tokenizer(spacy.load(folder, exclude=["tokenizer", *exclude], **options))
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
    nlp.to_disk(folder, exclude=["tokenizer"])
    for path, state in states.items():
        safetensors.torch.save_file(state, path)
    for path in folder.glob(f"*/{LINKER_FILE}"):
        if path.read_bytes() == PACKAGED_LINKER.read_bytes():
            path.write_bytes(b"")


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
