"""Where the models of one workflow are trained and kept."""

import gc
import random
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import safetensors.torch
import torch

from spacy_docrel.formats.files.opening import replacing

from .examples import Example
from .network import Model
from .progress import print_dev_scores
from .training import Recipe, Shares, train


class School:
    """Each model is saved in the folder when it is done, and a later run takes it from there."""

    def __init__(self, folder: Path, dev: Mapping[str, Sequence[Example]], gpu_id: int) -> None:
        random.seed(0)
        torch.manual_seed(0)
        # Millions of examples stay alive throughout, and each collection would walk through them.
        gc.set_threshold(10**6)
        torch.set_float32_matmul_precision("high")
        # cuDNN's attention would be compiled for each new length.
        torch.backends.cuda.enable_cudnn_sdp(False)
        self.folder, self.dev = folder, dev
        self.device = torch.device("cpu" if gpu_id < 0 else f"cuda:{gpu_id}")

    def trained(
        self, name: str, model: Model, shares: Callable[[], Shares], recipe: Recipe
    ) -> Model:
        path = self.folder / f"{name}.safetensors"
        if path.exists():
            return model.start_from(safetensors.torch.load_file(path)).to(self.device)
        print(f"Training {name}", flush=True)
        train(model.to(self.device), shares(), recipe, partial(print_dev_scores, self.dev))
        with replacing(path) as draft:
            state = {key: own.cpu().clone() for key, own in model.state_dict().items()}
            safetensors.torch.save_file(state, draft)
        return model
