"""Most annotation formats name stretches of a text, and link those names."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ..document.annotation import Offsets
from ..errors import DocRelError
from .files.source import MAX_CHARACTERS
from .offsets import StaleRows, check_fragments
from .record import Record
from .regions import Region, Restorer, mentions_of
from .report import Report

STALE_RELATIONS = "Relations skipped, as they name a mention that is not there"


class Marked(NamedTuple):
    """A mention as a file has it. `text` is None if the file does not repeat it."""

    name: Hashable
    fragments: Sequence[Offsets]
    label: str
    text: str | None = None
    kb_ids: Sequence[str] = ()


class Link(NamedTuple):
    head: Hashable
    label: str
    tail: Hashable


def annotate(
    record: Record,
    marked: Iterable[Marked],
    links: Iterable[Link] | None,
    place: str,
    report: Report,
) -> Record:
    """Give the record these annotations. One that is stale costs only itself."""
    regions: dict[Hashable, Region] = {}
    with StaleRows(len(marked := list(marked)), report) as stale:
        for own in marked:
            with stale.skipping(place):
                parts = check_fragments(record.text, own.fragments, own.text, place, report)
                region = Region(parts[0][0], parts[-1][1], own.label.strip())
                record.mentions += mentions_of(region, list(own.kb_ids))
                regions.setdefault(own.name, region)
    record.mentions = list(dict.fromkeys(record.mentions))
    if links is not None:
        restorer, record.relations = Restorer(record), []
        for head, label, tail in links:
            if head in regions and tail in regions:
                ends = regions[head], label.strip(), regions[tail]
                record.relations.append(restorer.relation(*ends, {}))
            else:
                report.note(STALE_RELATIONS, place)
    return record


def role_label(role: str) -> str:
    """A repeated role is numbered: Theme, Theme2."""
    return role.rstrip("0123456789") or role


def laid_out(passages: Iterable[tuple[int, int, str]], place: str) -> str:
    """Return the text that has each passage at its start and end, with line ends between."""

    def pieces() -> Iterator[str]:
        position = 0
        for start, end, text in sorted(passages):
            if not position <= start <= MAX_CHARACTERS:
                raise DocRelError(f"{place}: the passage at {start} overlaps another. Move it.")
            yield (" " * (start - position - 1) + "\n")[: start - position] + text
            position = end

    return "".join(pieces())
