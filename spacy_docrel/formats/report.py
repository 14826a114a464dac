"""An account of what a reader or writer did, so that nothing is changed or dropped silently."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Report:
    totals: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)
    first_places: dict[str, str] = field(default_factory=dict)

    def note(self, what: str, place: object) -> None:
        self.notes[what] += 1
        self.first_places.setdefault(what, str(place))

    def describe_totals(self) -> str:
        return ", ".join(
            f"{self.totals[name]:,} {name}" for name in ("documents", "mentions", "relations")
        )

    def describe_notes(self) -> list[str]:
        return [
            f"{what}: {count:,} (first at {self.first_places[what]})"
            for what, count in self.notes.items()
        ]
