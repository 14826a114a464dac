"""Opening files: compressed or not, and written whole or not at all."""

import lzma
import os
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import smart_open

from ...errors import DocRelError

if sys.version_info >= (3, 14):
    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError

# Reads UTF-8 with or without a byte-order mark.
DEFAULT_ENCODING = "utf-8-sig"
# XML cannot hold these, even escaped.
NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_UNREADABLE = (OSError, EOFError, zlib.error, lzma.LZMAError, ZstdError)


def format_suffix(path: Path) -> str:
    """Return the suffix in lower case, ignoring that of any compression."""
    return (path.with_suffix("") if _compression(path) in _COMPRESSED else path).suffix.lower()


def bare_name(path: Path) -> str:
    """Return the file's name without its suffixes of format and compression."""
    name = path.name.encode(errors="replace").decode()
    return name[: name.lower().rfind(format_suffix(path))]


@contextmanager
def open_text(path: Path, encoding: str, newline: str | None = None) -> Iterator[TextIO]:
    try:
        with _open(path, "r", encoding=encoding, newline=newline) as file:
            yield file
    except UnicodeError as error:
        raise DocRelError(
            f"{path}: this is not {encoding.removesuffix('-sig')} text. Save it as UTF-8, "
            "or name its encoding with --encoding, such as cp1252 or utf-16."
        ) from error


def open_binary(path: Path) -> AbstractContextManager[BinaryIO]:
    return _open(path, "rb")


def create_text(path: Path) -> TextIO:
    return _smart_open(path, "w", encoding="utf-8", newline="")


def create_binary(path: Path) -> BinaryIO:
    return _smart_open(path, "wb")


def check_target(path: Path, *, is_folder: bool = False) -> None:
    if path.is_dir() and (not is_folder or any(path.iterdir())):
        raise DocRelError(f"{path}: this folder exists. Remove it, or choose another output.")
    if path.exists() and not (path.is_dir() if is_folder else path.is_file()):
        kind = "folder" if is_folder else "plain file"
        raise DocRelError(f"{path}: this output has to be a {kind}. Choose another.")


@contextmanager
def replacing(path: Path, scratch: Path | None = None) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` if all goes well.
    Until then it is in `scratch`, or else beside `path`."""
    path = path.resolve()
    check_target(path, is_folder=path.is_dir())
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=scratch or path.parent, prefix=".docrel-") as folder:
        draft = Path(folder, path.name)
        yield draft
        if draft.is_file():
            # Otherwise a power cut could leave the new name on an empty file.
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
        share_like(path, draft)
        draft.replace(path)


def share_like(model: Path, path: Path) -> None:
    """Let only those read `path` who can read `model`, if that exists."""
    if model.exists():
        with suppress(PermissionError, AttributeError):  # Windows has no chown
            os.chown(path, -1, model.stat().st_gid)
        shutil.copymode(model, path)


@contextmanager
def _open(path: Path, mode: str, **settings: Any) -> Iterator[Any]:
    try:
        with _smart_open(path, mode, **settings) as file:
            yield file
    except _UNREADABLE as error:
        raise DocRelError(f"{path}: cannot read this file: {error}") from error


def _smart_open(path: Path, mode: str, **settings: Any) -> Any:
    # An absolute path, so that no file name is taken for a URL.
    return smart_open.open(path.absolute(), mode, compression=_compression(path), **settings)


def _compression(path: Path) -> str:
    return path.suffix.lower() if path.suffix.lower() in _COMPRESSED else "disable"
