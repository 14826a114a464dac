"""The filtered protocol of the CDR papers, which does not count a disease that is too general."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ..document.gold import Fact, Gold, Key
from ..document.identifiers import Concept
from ..errors import DocRelError
from ..formats.files.opening import DEFAULT_ENCODING, open_text


def read_tree(path: Path) -> Iterator[tuple[str, str, str]]:
    """Yield the tree number, the ID and any name on each line."""
    with open_text(path, DEFAULT_ENCODING) as file:
        for number, line in enumerate(file, start=1):
            position, *rest = (column.strip() for column in line.strip().split("\t"))
            if rest:
                yield position, rest[0], "".join(rest[1:2])
            elif position:
                raise DocRelError(
                    f"{path}:{number}: a MeSH tree has a tree number and an ID on each line, "
                    "separated by a tab. Correct this line."
                )


class HypernymFilter:
    """Leaves out an unrelated pair whose tail is a MeSH ancestor of a tail related to its head."""

    def __init__(self, path: Path) -> None:
        self._positions: dict[str, list[str]] = defaultdict(list)
        for position, kb_id, _ in read_tree(path):
            self._positions[kb_id].append(position)

    def __call__(self, fact: Fact, gold: Gold) -> bool:
        head, _, tail = fact
        ancestors = tuple(f"{position}." for position in self._positions_of(tail))
        return any(
            position.startswith(ancestors)
            for gold_head, _, gold_tail in gold.facts
            if gold_head == head
            for position in self._positions_of(gold_tail)
        )

    def _positions_of(self, key: Key) -> list[str]:
        return self._positions.get(key.code, []) if isinstance(key, Concept) else []
