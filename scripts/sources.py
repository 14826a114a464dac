"""Getting public data: from the folder in DOCREL_DATA, or else downloaded. Either way verified."""

import hashlib
import os
import shutil
import urllib.request
import zipfile
import zlib
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path, PurePosixPath

import smart_open
from tqdm import tqdm

from spacy_docrel import DocRelError
from spacy_docrel.formats.files.opening import replacing

DOWNLOADS = Path("downloads")
_BRAT_SUFFIXES = (".txt", ".ann")
_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Source:
    """A file, or, with `folder`, the brat files under that folder of a repository's zip archive."""

    path: str  # under DOCREL_DATA or the downloads
    url: str  # empty for a converted file, which only DOCREL_DATA can have
    sha256: str
    folder: str | None = None


def fetch(source: Source, downloads: Path = DOWNLOADS) -> Path:
    if data := os.environ.get("DOCREL_DATA"):
        path = Path(data, source.path)
        # A file may be kept compressed.
        path = path if path.exists() else path.with_name(f"{path.name}.gz")
        if not path.exists():
            raise DocRelError(
                f"DOCREL_DATA has no {source.path}. Add it, or unset DOCREL_DATA to download it."
            )
        origin = source.url or "its source"
        _verify(path, source, f"{path} differs from the published data. Restore it from {origin}")
        return path
    if not source.url:
        raise DocRelError(
            f"{source.path} cannot be downloaded. Make it as docs/training.md says, put it in a "
            "folder, and name that in DOCREL_DATA."
        )
    path = downloads / source.path
    if path.exists():
        _verify(
            path, source, f"{path} has changed since it was downloaded. Delete it and run again."
        )
        return path
    with replacing(path) as draft:
        if source.folder is None:
            _download(source.url, draft)
        else:
            _unpack(source, downloads, draft)
        _verify(
            draft,
            source,
            f"{source.url} arrived with the wrong checksum. Try again, or set DOCREL_DATA.",
        )
    return path


def checksum(path: Path) -> str:
    """Hash the content: the bytes of an archive or of a compressed file are not stable."""
    digest = hashlib.sha256()
    if path.is_dir():
        files = (file for file in path.rglob("*") if file.suffix in _BRAT_SUFFIXES)
        for name, file in sorted((file.relative_to(path).as_posix(), file) for file in files):
            digest.update(f"{name} {checksum(file)}\n".encode())
    else:
        with smart_open.open(path.absolute(), "rb") as content:
            digest.update(content.read())
    return digest.hexdigest()


def _verify(path: Path, source: Source, complaint: str) -> None:
    try:
        is_right = checksum(path) == source.sha256
    except (OSError, EOFError, zlib.error):
        is_right = False
    if not is_right:
        raise DocRelError(complaint)


def _download(url: str, path: Path) -> None:
    try:
        with (
            urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response,
            path.open("wb") as file,
            tqdm.wrapattr(response, "read", total=response.length, delay=2, leave=False) as stream,
        ):
            shutil.copyfileobj(stream, file)
    except (OSError, HTTPException) as error:
        raise DocRelError(
            f"Could not download {url}: {error}. Check the connection, or put the corpus in a "
            "folder and name that in DOCREL_DATA."
        ) from error


def _unpack(source: Source, downloads: Path, target: Path) -> None:
    # The splits of a corpus share one archive.
    archive = downloads / f"{hashlib.sha256(source.url.encode()).hexdigest()[:16]}.zip"
    if not archive.exists():
        with replacing(archive) as draft:
            _download(source.url, draft)
    target.mkdir()
    try:
        with zipfile.ZipFile(archive) as files:
            for name in files.namelist():
                # The archive's top folder is named after the repository and commit.
                inside = PurePosixPath(name.partition("/")[2])
                if (
                    inside.is_relative_to(str(source.folder))
                    and inside.suffix in _BRAT_SUFFIXES
                    and ".." not in inside.parts
                ):
                    file = target / inside.relative_to(str(source.folder))
                    file.parent.mkdir(parents=True, exist_ok=True)
                    file.write_bytes(files.read(name))
    except (zipfile.BadZipFile, zlib.error):
        pass  # The checksum tells.
    if checksum(target) != source.sha256:
        archive.unlink()
