"""Opening files: compressed or not, and written whole or not at all."""

import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import smart_open

from .errors import DocRelError

# Reads UTF-8 with or without a byte-order mark.
DEFAULT_ENCODING = "utf-8-sig"


def format_suffix(path: Path) -> str:
    """Return the suffix in lower case, ignoring that of any compression."""
    is_compressed = path.suffix in smart_open.compression.get_supported_extensions()
    return (path.with_suffix("") if is_compressed else path).suffix.lower()


@contextmanager
def open_text(path: Path, encoding: str, newline: str | None = None) -> Iterator[TextIO]:
    try:
        # An absolute path, so that no file name is taken for a URL.
        with smart_open.open(path.absolute(), encoding=encoding, newline=newline) as file:
            yield file
    except UnicodeError as error:
        raise DocRelError(
            f"{path}: this is not {encoding.removesuffix('-sig')} text. Save it as UTF-8, "
            "or name its encoding with --encoding, such as cp1252 or utf-16."
        ) from error
    except (OSError, EOFError, zlib.error) as error:
        raise DocRelError(f"{path}: cannot read this file: {error}") from error


def create_text(path: Path) -> TextIO:
    return smart_open.open(path.absolute(), "w", encoding="utf-8", newline="")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` if all goes well."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".docrel-") as folder:
        draft = Path(folder, path.name)
        yield draft
        draft.replace(path)
