"""The pretrained weights that ship in the package."""

from functools import cache
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor
from torch.nn import functional

from ..vectors import load_vectors

DATA = Path(__file__).parent.parent / "data"
ENCODER = DATA / "encoder.safetensors"
VECTORS = "biomedical"


@cache
def shared_tensors() -> dict[str, Tensor]:
    """Return them under the names that the encoders give them."""
    # The last row is for words that have no vector.
    vectors = functional.pad(torch.tensor(load_vectors(VECTORS).directions), (0, 0, 0, 1))
    return {"vectors": vectors, "lexicon.vectors": vectors, **safetensors.torch.load_file(ENCODER)}
