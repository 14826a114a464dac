"""The files of a folder."""

import os
from pathlib import Path

# Hidden files, and those with which Word and Excel lock a document.
_HIDDEN = (".", "~$")


def files_under(folder: Path) -> list[Path]:
    """Follow links, but enter no folder twice. A folder that cannot be listed is returned like a
    file, and so is a broken link, so that reading them fails."""
    found: list[Path] = []
    entered = set()
    walk = os.walk(folder, followlinks=True, onerror=lambda e: found.append(Path(e.filename)))
    for parent, folders, files in walk:
        if (real := os.path.realpath(parent)) in entered:
            folders.clear()
            continue
        entered.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(_HIDDEN))
        found += [Path(parent, name) for name in files if not name.startswith(_HIDDEN)]
    return sorted(found)


def size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0  # Reading it will say why.
