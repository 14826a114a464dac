"""What a `doc_relation` component holds besides its weights, and how that is stored."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ..errors import DocRelError
from ..features.schema import Schema
from .calibration import Calibration

FORMAT_VERSION = 4


@dataclass(frozen=True)
class Learned:
    """No setting of the user's belongs here: it would override `spacy.load(config=...)`."""

    schema: Schema = Schema()
    calibration: Calibration = Calibration()
    # For entities that `word_ner` found, some of which are wrong.
    raw_text_calibration: Calibration | None = None
    # Of a model that was taken from a bundle, since the pipeline's own config has neither.
    architecture: dict[str, Any] | None = None
    inherited_settings: dict[str, Any] = field(default_factory=dict)

    def with_label(self, label: str) -> "Learned":
        raw_text = self.raw_text_calibration
        return replace(
            self,
            schema=self.schema.with_labels([label]),
            calibration=self.calibration.with_label(),
            raw_text_calibration=raw_text.with_label() if raw_text else None,
        )

    def to_cfg(self) -> dict[str, Any]:
        return {"version": FORMAT_VERSION, **asdict(self)}

    @classmethod
    def from_cfg(cls, cfg: Mapping[str, Any], pretrained: str | None) -> "Learned":
        """Read any format version."""
        if cfg["version"] > FORMAT_VERSION:
            raise DocRelError(
                "This pipeline was saved by a newer spacy-docrel. Upgrade to load it."
            )
        raw_text = cfg.get("raw_text_calibration")
        return cls(
            Schema(**cfg["schema"]),
            Calibration(**cfg.get("calibration", {})),  # format 1 has none
            Calibration(**raw_text) if raw_text else None,
            cfg.get("architecture"),
            cfg.get("inherited_settings", _FORMAT_2_SETTINGS.get(pretrained or "", {})),
        )


# Format 2 looked these up in the bundle on each load. They are what the bundles had then.
_FORMAT_2_SETTINGS = {"wetlab": {"grouping": "mention", "segmentation": "lines", "max_distance": 8}}
