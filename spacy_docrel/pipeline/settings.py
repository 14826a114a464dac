"""The settings of `doc_relation`. docs/models.md says what each means."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import Any

from ..document.entities import Grouping
from ..document.reader import DocReader
from ..document.sentences import Segmentation
from ..errors import DocRelError

# A pretrained model was trained under these, so it brings them along.
INHERITED = (
    "grouping",
    "segmentation",
    "max_distance",
    "symmetric",
    "exclusive",
    "hypernym_penalty",
)


@dataclass(frozen=True)
class Settings:
    pretrained: str | None
    threshold: float | None
    spans_key: str | None
    grouping: Grouping | None
    segmentation: Segmentation | None
    label_map: Mapping[str, str]
    symmetric: Sequence[str]
    exclusive: bool
    hypernym_penalty: float | None
    max_distance: int | None
    use_gold_ents: bool
    soft_targets: bool

    def __post_init__(self) -> None:
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise DocRelError(f"`threshold` is a probability from 0 to 1, not {self.threshold}.")
        if self.hypernym_penalty is not None and not 0 <= self.hypernym_penalty < inf:
            raise DocRelError(f"`hypernym_penalty` is 0 or more, not {self.hypernym_penalty}.")
        if self.max_distance is not None and self.max_distance < 0:
            raise DocRelError(
                f"`max_distance` is a number of sentences or null, not {self.max_distance}."
            )

    def with_defaults(self, inherited: Mapping[str, Any]) -> "Settings":
        """Take these values for the settings that are not given."""
        given = {name for name, value in vars(self).items() if value or type(value) in (int, float)}
        return replace(self, **{k: value for k, value in inherited.items() if k not in given})

    @cached_property
    def reader(self) -> DocReader:
        return DocReader(
            self.spans_key,
            self.grouping or DocReader.grouping,
            self.segmentation or DocReader.segmentation,
            self.label_map,
            frozenset(self.symmetric),
        )
