"""Carrying a trained model over to other labels and entity types.

A module lists in `named_rows` which of its parts have rows for "labels", "types" or "type pairs".
"""

from collections.abc import Iterator, Sequence
from itertools import product

from thinc.api import Model
from torch import Tensor, nn

from ..features.schema import Schema
from .shim import module_shims


def relabel(model: Model, old: Schema, new: Schema) -> None:
    """Resize the model. Names that both schemas have keep their weights, others start afresh."""
    sizes = {"n_labels": len(new.labels), "n_entity_types": len(new.entity_types)}
    for shim in module_shims(model):
        trained = shim.module.state_dict()
        shim.build(**{name: sizes.get(name, size) for name, size in shim.cfg.items()})
        fresh = shim.module.state_dict()
        for key, kind in named_tensors(shim.module):
            trained[key] = _move_rows(
                trained[key], _names(old, kind), fresh[key], _names(new, kind)
            )
        shim.module.load_state_dict(trained)


def named_tensors(root: nn.Module) -> Iterator[tuple[str, str]]:
    """Yield the key of each tensor that has named rows, and what they are the names of."""
    for prefix, module in root.named_modules():
        for part, kind in getattr(module, "named_rows", {}).items():
            for key, _ in module.named_parameters():
                if key == part or key.startswith(f"{part}."):
                    yield f"{prefix}.{key}".lstrip("."), kind


def _names(schema: Schema, kind: str) -> Sequence:
    types = schema.entity_types
    return {"labels": schema.labels, "types": types, "type pairs": [*product(types, types)]}[kind]


def _move_rows(source: Tensor, old: Sequence, target: Tensor, new: Sequence) -> Tensor:
    trained = dict(zip(old, source.view(len(old), -1), strict=True))
    for name, row in zip(new, target.view(len(new), -1), strict=True):
        row.copy_(trained.get(name, row))
    return target
