"""The pretrained weights that ship in the package."""

from functools import cache
from pathlib import Path

import safetensors.torch
import torch
from thinc.api import Model
from torch import Tensor, nn
from torch.nn import functional

from ..errors import DocRelError
from ..nn.encoders.context_encoder import ContextEncoder
from ..nn.encoders.shared_encoder import SharedEncoder
from ..nn.encoders.word_encoder import WordEncoder
from ..vectors import load_vectors
from .shim import shim_of

DATA = Path(__file__).parent.parent / "data"
ENCODER = DATA / "encoder.safetensors"
SHARED_ENCODER = DATA / "shared-encoder.safetensors"
VECTORS = "biomedical"


def read_weights(path: Path) -> dict[str, Tensor]:
    if not path.is_file():
        raise DocRelError(f"{path}: there is no such file. Correct the encoder's `weights`.")
    return safetensors.torch.load_file(path)


def start_from_weights(encoder: Model, state: dict[str, Tensor], **sizes: int) -> None:
    """Build an encoder that has a lexicon, at the width of these pretrained weights."""
    table = load_vectors(VECTORS)
    shim, width = shim_of(encoder), len(state["lexicon.output.bias"])
    shim.build(n_vectors=len(table.words), vector_width=table.width, width=width, **sizes)
    shim.module.load_state_dict(shim.module.state_dict() | state | _vectors("lexicon.vectors"))
    encoder.attrs["rows"] = table.rows
    encoder.set_dim("nO", width, force=True)


def packaged_tensors(module: nn.Module) -> dict[str, Tensor]:
    """Return what the package has anyway for a module of this kind, under the module's names."""
    if isinstance(module, WordEncoder):
        return _vectors("vectors")
    files = {ContextEncoder: ENCODER, SharedEncoder: SHARED_ENCODER}
    path = files.get(type(module))
    return _vectors("lexicon.vectors") | read_weights(path) if path else {}


@cache
def _vectors(name: str) -> dict[str, Tensor]:
    # The last row is for words that have no vector.
    return {name: functional.pad(torch.tensor(load_vectors(VECTORS).directions), (0, 0, 0, 1))}
