"""Saying why a pipeline finds nothing, where the cause lies in its input."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ..architectures.entailment import description_of
from ..document.annotation import Mention
from ..errors import DocRelWarning
from ..features.instances import type_finder
from ..formats.report import Report
from .prediction import Predictor

NO_ENTITIES = (
    "The input has no entities, and the pipeline finds none. Give annotated input, "
    "or add a component such as `ner` or `entity_ruler` before doc_relation."
)


_DESCRIBED = "mentions of the described type "


class SilenceWarning(DocRelWarning):
    """No relation could have been found."""


class EntityTally:
    """The labels of the mentions that some models were given, and what the models make of them."""

    def __init__(self, predictors: Sequence[Predictor]) -> None:
        self.counts: Counter[str] = Counter()
        self._first_places: dict[str, object] = {}
        self._schemas = [predictor.learned.schema for predictor in predictors]
        self._described = [(name, own) for own in predictors for name in _described_types(own)]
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

    def count_described(self, report: Report) -> None:
        """Count the mentions of each type that a description names. `missing_types` reads this."""
        for name, predictor in self._described:
            type_of = type_finder(predictor.settings.reader, predictor.learned.schema)
            wanted = predictor.learned.schema.type_id(name.casefold())
            found = (n for label, n in self.counts.items() if type_of(label) == wanted)
            report.totals[_DESCRIBED + name] += sum(found)

    @property
    def _known(self) -> str:
        return ", ".join(sorted({name for own in self._schemas for name in own.entity_types}))


def missing_types(report: Report) -> list[str]:
    return [
        f"The description names the type {key.removeprefix(_DESCRIBED)!r}, which never occurs."
        for key, count in report.totals.items()
        if key.startswith(_DESCRIBED) and not count
    ]


def _described_types(predictor: Predictor) -> list[str]:
    description = description_of(predictor.model)
    claims = description.claims if description else ()
    return sorted({name for own in claims for name in (own.head, own.tail)})
