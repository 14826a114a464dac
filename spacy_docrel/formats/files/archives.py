"""Zip and tar archives, which are read like folders."""

import lzma
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import IO, NamedTuple

from ...errors import DocRelError
from .opening import format_suffix, open_binary

# Text shrinks to no less than a few percent.
_MAX_GROWTH = 200
_ALWAYS_ALLOWED = 2**26
_DAMAGED = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError)


class _Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes] | None] | None  # None for a link or a device


def is_archive(path: Path) -> bool:
    return format_suffix(path) in (".zip", ".tar", ".tgz")


def check_growth(archive: Path) -> None:
    """Refuse a zip, such as a workbook, that is made to fill the memory."""
    if sum(member.size for member in _zip_members(archive)) > _room(archive):
        raise DocRelError(f"{archive}: this unpacks to over {_MAX_GROWTH} times its size.")


@contextmanager
def unpacked(archive: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="docrel-") as name:
        folder = Path(name).resolve()
        try:
            _unpack(archive, folder)
        except (*_DAMAGED, OSError, RuntimeError, NotImplementedError) as error:
            raise DocRelError(f"{archive}: cannot unpack this archive: {error}") from error
        yield folder


def _unpack(archive: Path, folder: Path) -> None:
    room = _room(archive)
    for member in (_zip_members if format_suffix(archive) == ".zip" else _tar_members)(archive):
        target = (folder / member.name).resolve()
        if member.open is None or folder not in target.parents:
            raise DocRelError(
                f"{archive}: its entry {member.name!r} is a link, or leads outside the archive. "
                "Pack the files again without it."
            )
        if target.exists():
            raise DocRelError(f"{archive}: it has {member.name!r} twice. Pack the files again.")
        if (room := room - member.size) < 0:
            raise DocRelError(
                f"{archive}: this unpacks to over {_MAX_GROWTH} times its size. If you trust it, "
                "unpack it and give the folder."
            )
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("wb") as file:
            shutil.copyfileobj(member.open() or BytesIO(), file)


def _room(archive: Path) -> int:
    return max(_MAX_GROWTH * archive.stat().st_size, _ALWAYS_ALLOWED)


def _zip_members(archive: Path) -> Iterator[_Member]:
    with zipfile.ZipFile(archive) as zipped:
        for entry in (entry for entry in zipped.infolist() if not entry.is_dir()):
            yield _Member(entry.filename, entry.file_size, partial(zipped.open, entry))


def _tar_members(archive: Path) -> Iterator[_Member]:
    with open_binary(archive) as file, tarfile.open(fileobj=file, mode="r|*") as tar:
        for item in (item for item in tar if not item.isdir()):
            opener = partial(tar.extractfile, item) if item.isfile() else None
            yield _Member(item.name, item.size, opener)
