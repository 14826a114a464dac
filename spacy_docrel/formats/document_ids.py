"""Keeping the IDs of documents apart, since results name their document by ID alone."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from spacy.tokens import Doc

from ..document.storage import get_doc_id
from .files.opening import bare_name
from .record import Document
from .report import Report


def distinct_names(paths: Sequence[Path]) -> list[str]:
    """Return each file's bare name, after as many folders as tell it from the others."""
    names = [bare_name(path) for path in paths]
    folders = defaultdict(set)
    for name, path in zip(names, paths, strict=True):
        folders[name].add(path.absolute().parent.parts)
    depths = {name: _distinguishing_depth(own) for name, own in folders.items() if len(own) > 1}
    return [
        "/".join([*path.absolute().parent.parts[-depths[name] :], name]) if name in depths else name
        for name, path in zip(names, paths, strict=True)
    ]


def noting_clashes(documents: Iterable[Document], report: Report) -> Iterator[Document]:
    """Pass the documents on, and report each whose ID an earlier one has."""
    # A temporary table on disk, so that memory does not grow with the corpus.
    with closing(sqlite3.connect("", check_same_thread=False)) as seen:
        seen.execute("CREATE TABLE ids (id BLOB PRIMARY KEY) WITHOUT ROWID")
        for document in documents:
            name = get_doc_id(document) if isinstance(document, Doc) else document.id
            insert = "INSERT OR IGNORE INTO ids VALUES (?)"
            if name and not seen.execute(insert, [name.encode(errors="replace")]).rowcount:
                report.note("Documents that have the ID of an earlier one", name)
            yield document


def _distinguishing_depth(folders: set[tuple[str, ...]]) -> int:
    depths = range(1, max(map(len, folders)) + 1)
    return next(n for n in depths if len({parts[-n:] for parts in folders}) == len(folders))
