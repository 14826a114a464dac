"""The bridge between thinc and a torch module."""

import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, cast

import safetensors.torch
import torch
from thinc.api import Model, Optimizer, PyTorchShim, get_torch_default_device, torch2xp, xp2torch
from thinc.types import Floats2d
from torch import Tensor, nn

from ..document.description import Description
from ..errors import DocRelError
from ..nn.precision import mixed_precision, widen_outputs

# A forked process inherits OpenMP's pool without its threads, and would wait on them for ever.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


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
        # Of a model whose labels are described in words, and so are not learned from the data.
        self.description: Description | None = None
        self._fingerprint: int | None = None

    @property
    def module(self) -> Any:
        return self._model

    @property
    def fingerprint(self) -> int:
        """Equal for modules that have equal weights on one device."""
        if self._fingerprint is None:
            weights = list(self._model.parameters())
            checksums = (zlib.crc32(own.numpy(force=True)) for own in weights)
            self._fingerprint = hash((weights[0].device, *checksums))
        return self._fingerprint

    def build(self, **sizes: Any) -> None:
        """Build the module afresh. What an optimizer knows of the earlier one no longer applies."""
        self.cfg, self._fingerprint = sizes, None
        self.id = PyTorchShim(None).id
        self._model = self._build(**sizes).to(get_torch_default_device()).eval()
        widen_outputs(self._model, get_torch_default_device())

    def clear(self) -> None:
        self._model = None

    def restore(
        self,
        state: dict[str, Tensor],
        defaults: Callable[[nn.Module], dict[str, Tensor]] = lambda _: {},
    ) -> None:
        """Build the module at its stored sizes. `defaults` gives what the state may lack."""
        # Building draws random weights, which must not disturb the caller's seed.
        with torch.random.fork_rng(devices=[]):
            self.build(**self.cfg)
        self._model.load_state_dict(defaults(self._model) | state)

    def adapt_to(self, other: "ModuleShim") -> None:
        """Gain and lose those of the module's `optional_parts` in which the other differs."""
        trained, self._build = self._model.state_dict(), other._build
        if optional := getattr(self._model, "optional_parts", ()):
            self.build(**self.cfg)
            missing, extra = self._model.load_state_dict(trained, strict=False)
            if wrong := [key for key in missing + extra if not key.startswith(optional)]:
                raise ValueError(f"only one of them has {wrong[0]}")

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
        self._fingerprint = None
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
        self._fingerprint = None
        try:
            yield
        finally:
            self._fingerprint = None
            for (weights, _), original in zip(swaps, backup, strict=True):
                weights.data.copy_(original)

    def _load(self, _: Any, state: bytes, device: torch.device) -> nn.Module | None:
        if not state:
            return None
        self.restore(safetensors.torch.load(state))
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
