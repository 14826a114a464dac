"""Saying why a pipeline finds nothing, where the cause lies in its input."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ..document.annotation import Mention
from ..errors import DocRelWarning
from ..features.instances import type_finder
from ..formats.report import Report
from .prediction import Predictor

NO_ENTITIES = (
    "The input has no entities, and the pipeline finds none. Give annotated input, "
    "or add a component such as `ner` or `entity_ruler` before doc_relation."
)


class SilenceWarning(DocRelWarning):
    """No relation could have been found."""


class EntityTally:
    """The labels of the mentions that some models were given, and what the models make of them."""

    def __init__(self, predictors: Sequence[Predictor]) -> None:
        self.counts: Counter[str] = Counter()
        self._first_places: dict[str, object] = {}
        self._schemas = [predictor.learned.schema for predictor in predictors]
        self._finders = [type_finder(p.settings.reader, p.learned.schema) for p in predictors]

    def add(self, mentions: Iterable[Mention], place: object = None) -> None:
        for *_, label in {mention[:3] for mention in mentions}:
            self.counts[label] += 1
            self._first_places.setdefault(label, place)

    @property
    def ignored(self) -> list[str]:
        """The labels that no model knows."""
        return [n for n in sorted(self.counts) if all(own(n) is None for own in self._finders)]

    @property
    def allows_pairs(self) -> bool:
        """Whether some model relates two of the labels."""
        for schema, type_of in zip(self._schemas, self._finders, strict=True):
            known = [number for number in map(type_of, self.counts) if number is not None]
            if (schema.reach[known][:, known] >= 0).any():
                return True
        return False

    def describe_ignored(self) -> str:
        ignored = ", ".join(self.ignored)
        return (
            f"The model knows the entity labels {self._known}, and ignores {ignored}. "
            "To rename a label, use the `label_map` setting, or --label-map OLD=NEW."
        )

    def note_ignored(self, report: Report) -> None:
        for label in self.ignored:
            what = (
                f"Mentions labelled {label} ignored (the model knows {self._known}; "
                f"rename with --label-map {label}=NEW)"
            )
            report.note(what, self._first_places[label], self.counts[label])

    @property
    def _known(self) -> str:
        return ", ".join(sorted({name for own in self._schemas for name in own.entity_types}))
