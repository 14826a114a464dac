"""The bridge between thinc and a torch module."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, cast

import safetensors.torch
import torch
from thinc.api import Model, Optimizer, PyTorchShim, get_torch_default_device, torch2xp, xp2torch
from thinc.types import Floats2d
from torch import Tensor, nn

from ..errors import DocRelError
from ..nn.precision import mixed_precision, widen_outputs


class ModuleShim(PyTorchShim):
    """Holds a module that is built once its sizes are known, from the data or from disk.

    Unlike thinc's own shim it stores no pickle, and it honours the training config's
    dropout and weight averaging.
    """

    def __init__(self, build: Callable[..., nn.Module]) -> None:
        super().__init__(None, serialize_model=_save, deserialize_model=self._load)
        self._build = build
        self.learn_rate_scale = 1.0
        self.max_sentences: int | None = None

    @property
    def module(self) -> Any:
        return self._model

    def build(self, **sizes: int) -> None:
        self.cfg = sizes
        self._model = self._build(**sizes).to(get_torch_default_device()).eval()
        widen_outputs(self._model, get_torch_default_device())

    def clear(self) -> None:
        self._model = None

    def restore(self, state: dict[str, Tensor], shared: dict[str, Tensor]) -> None:
        """Build the module at its stored sizes. What the state lacks may come from `shared`."""
        # Building draws random weights, which must not disturb the caller's seed.
        with torch.random.fork_rng(devices=[]):
            self.build(**self.cfg)
        usable = {key: shared[key] for key in self._model.state_dict() if key in shared}
        self._model.load_state_dict(usable | state)

    def run(self, *inputs: Any, dropout: float | None) -> Any:
        """Call the module: to train with this dropout, or to predict if it is None."""
        is_train = dropout is not None
        if self._model.training != is_train:
            self._model.train(is_train)
        if dropout is not None:
            for module in self._model.modules():
                if isinstance(module, nn.Dropout):
                    module.p = dropout
        try:
            with torch.inference_mode(not is_train), mixed_precision(get_torch_default_device()):
                return self._model(*inputs)
        except RuntimeError as error:
            # On a CPU, torch has no class of error for this.
            if isinstance(error, torch.OutOfMemoryError) or "DefaultCPUAllocator" in str(error):
                raise DocRelError("The memory ran out. Split the longest documents.") from error
            raise

    def finish_update(self, optimizer: Optimizer) -> None:
        if self._model is None:
            return
        for name, weights in self._model.named_parameters():
            if weights.grad is not None:
                updated, _ = optimizer(
                    (self.id, name),
                    to_floats(weights.data),
                    to_floats(weights.grad),
                    lr_scale=self.learn_rate_scale,
                )
                weights.data.copy_(xp2torch(updated, device=weights.device))
                weights.grad = None

    @contextmanager
    def use_params(self, params: dict) -> Iterator[None]:
        named = self._model.named_parameters() if self._model is not None else ()
        swaps = [
            (weights, params[self.id, name]) for name, weights in named if (self.id, name) in params
        ]
        backup = [weights.data.clone() for weights, _ in swaps]
        for weights, average in swaps:
            weights.data.copy_(xp2torch(average, device=weights.device))
        try:
            yield
        finally:
            for (weights, _), original in zip(swaps, backup, strict=True):
                weights.data.copy_(original)

    def _load(self, _: Any, state: bytes, device: torch.device) -> nn.Module | None:
        if not state:
            return None
        self.restore(safetensors.torch.load(state), shared={})
        return self._model


def _save(module: nn.Module | None) -> bytes:
    if module is None:
        return b""
    # Copies, because on a GPU an LSTM's weights are views of one buffer.
    return safetensors.torch.save({k: v.cpu().clone() for k, v in module.state_dict().items()})


def shim_of(model: Model) -> ModuleShim:
    shim = model.shims[0]
    assert isinstance(shim, ModuleShim)
    return shim


def module_shims(model: Model) -> list[ModuleShim]:
    return [shim for node in model.walk() for shim in node.shims if isinstance(shim, ModuleShim)]


def run_module(model: Model, *inputs: Any, is_train: bool) -> Any:
    return shim_of(model).run(*inputs, dropout=model.attrs["dropout_rate"] if is_train else None)


def to_floats(tensor: Tensor) -> Floats2d:
    return cast(Floats2d, torch2xp(tensor))


def backpropagate(output: Tensor, gradient: Any) -> None:
    if output.requires_grad:
        output.backward(xp2torch(gradient, device=output.device))
