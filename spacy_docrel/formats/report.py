"""An account of what a reader or writer did, so that nothing is changed or dropped silently."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ..errors import DocRelError


def counted(number: int, noun: str) -> str:
    """Return "1 document", or "1,000 documents"."""
    return f"{number:,} {noun.removesuffix('s') if number == 1 else noun}"


@dataclass
class Report:
    """With `sets_aside`, a bad document is added to `refused`. Otherwise it raises."""

    sets_aside: bool = False
    totals: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)
    first_places: dict[str, str] = field(default_factory=dict)
    refused: list[dict[str, Any]] = field(default_factory=list)
    # The archive that each temporary folder stands for.
    archives: dict[str, str] = field(default_factory=dict)

    def note(self, what: str, place: object, count: int = 1) -> None:
        self.notes[what] += count
        if what not in self.first_places:
            self.first_places[what] = self._for_users(str(place))

    def refuse(self, problem: str, original: object = None) -> None:
        """`original` is what the file had, as plain values."""
        if not self.sets_aside:
            raise DocRelError(self._for_users(problem))
        self.totals["refused"] += 1
        self.refused.append({"error": self._for_users(problem), "original": original})

    def take(self) -> "Report":
        """Return what has been reported so far, and start afresh."""
        taken = Report(self.sets_aside, self.totals, self.notes, self.first_places, self.refused)
        self.totals, self.notes, self.first_places, self.refused = Counter(), Counter(), {}, []
        return taken

    def add(self, later: "Report") -> None:
        """Add the counts of another report. Its refused documents are the caller's to keep."""
        self.totals.update(later.totals)
        self.notes.update(later.notes)
        self.first_places = later.first_places | self.first_places

    def describe_totals(self) -> str:
        return ", ".join(
            counted(self.totals[name], name) for name in ("documents", "mentions", "relations")
        )

    def describe_notes(self) -> list[str]:
        return [
            f"{what}: {count:,} (first at {self.first_places[what]})"
            for what, count in self.notes.items()
        ]

    def _for_users(self, message: str) -> str:
        for folder, archive in reversed(self.archives.items()):
            message = message.replace(folder, archive)
        return message
