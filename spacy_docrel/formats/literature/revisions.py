"""PubMed's update files revise and delete the citations of earlier files.

Files are read apart, and even on several machines, so a quick pass finds those citations first.
"""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from ...errors import DocRelError
from ..files.opening import format_suffix, open_binary
from ..files.source import MAX_CHARACTERS

Citation = tuple[int, int]  # PMID and version

_PMID = re.compile(rb"""<PMID(?:\s+Version=["'](\d{1,9})["'])?\s*>\s*(\d{1,18})""")
_CITED = re.compile(rb"<(?:MedlineCitation|BookDocument)\b[^<>]*>\s*" + _PMID.pattern)
_DELETION, _END = b"<DeleteCitation", b"</PubmedArticle>"
_BLOCK_BYTES = 2**20
# A deletion comes after the citations of its own file.
_OUTDATED = """
    WITH last AS (
        SELECT pmid, version, max(turn) AS turn FROM citations GROUP BY pmid, version
    ), newest AS (
        SELECT pmid, max(version) AS version, turn FROM last WHERE turn % 2 = 0 GROUP BY pmid
    )
    SELECT own.turn / 2, pmid, own.version FROM citations AS own LEFT JOIN newest USING (pmid)
    WHERE own.turn % 2 = 0 AND (own.version, own.turn) IS NOT (newest.version, newest.turn)
"""


def outdated_citations(paths: Iterable[Path]) -> dict[Path, frozenset[Citation]]:
    """Return those of each file. PubMed numbers its files, so their names give their order."""
    files = sorted({p for p in paths if format_suffix(p) == ".xml"}, key=lambda p: (p.name, p))
    outdated = defaultdict(set)
    # A temporary table on disk, so that memory does not grow with the corpus.
    with closing(sqlite3.connect("")) as index:
        index.execute("CREATE TABLE citations (pmid, version, turn)")
        for number, path in enumerate(files):
            rows = ((*own, 2 * number + is_deleted) for own, is_deleted in _citations(path))
            index.executemany("INSERT INTO citations VALUES (?, ?, ?)", rows)
        for number, pmid, version in index.execute(_OUTDATED):
            outdated[files[number]].add((pmid, version))
    return {path: frozenset(own) for path, own in outdated.items()}


def _citations(path: Path) -> Iterator[tuple[Citation, bool]]:
    """Yield each, and whether it is deleted. This is many times as fast as parsing."""
    for block in _blocks(path):
        deletions = (part.partition(b"</DeleteCitation")[0] for part in block.split(_DELETION)[1:])
        for pattern, part in ((_CITED, block), *((_PMID, own) for own in deletions)):
            for version, pmid in pattern.findall(part):
                yield (int(pmid), int(version or 1)), pattern is _PMID


def _blocks(path: Path) -> Iterator[bytes]:
    """Yield whole citations. What is wrong with a file is for its reader to say."""
    with suppress(DocRelError, OSError):
        if not path.is_file():
            return
        with open_binary(path) as file:
            if b"<PubmedArticle" not in (rest := file.read(2**12)):
                return
            while len(rest) <= MAX_CHARACTERS and (block := file.read(_BLOCK_BYTES)):
                whole, _, rest = (rest + block).rpartition(_END)
                yield whole
            yield rest
