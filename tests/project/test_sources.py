import gzip
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from scripts.sources import Source, checksum, fetch
from spacy_docrel import DocRelError


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder, and the address on loopback that serves it."""
    monkeypatch.delenv("DOCREL_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    folder = tmp_path / "site"
    folder.mkdir()
    (folder / "a.txt").write_text("corpus")
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def source(site):
    folder, url = site
    return Source("c/a.txt", f"{url}/a.txt", checksum(folder / "a.txt"))


def test_downloads_once(site, source, tmp_path):
    path = fetch(source, tmp_path / "downloads")
    (site[0] / "a.txt").unlink()
    assert fetch(source, tmp_path / "downloads").read_text() == "corpus"
    path.write_text("edited")
    with pytest.raises(DocRelError, match="has changed"):
        fetch(source, tmp_path / "downloads")


def test_a_failed_download_is_an_error_and_leaves_nothing(source, tmp_path):
    with pytest.raises(DocRelError, match="Could not download.*404.*DOCREL_DATA"):
        fetch(replace(source, url=source.url + ".gone"), tmp_path / "downloads")
    with pytest.raises(DocRelError, match="wrong checksum"):
        fetch(replace(source, sha256="0"), tmp_path / "downloads")
    assert not [path for path in (tmp_path / "downloads").rglob("*") if path.is_file()]


def test_takes_one_folder_from_an_archive(site, tmp_path):
    folder, url = site
    source = Source("c/train", f"{url}/r.zip", checksum(folder), "data/train")
    (folder / "r.zip").write_text("an error page")
    with pytest.raises(DocRelError, match="wrong checksum"):
        fetch(source, tmp_path / "downloads")
    with zipfile.ZipFile(folder / "r.zip", "w") as archive:
        for name in ("data/train/a.txt", "data/test/b.txt", "data/train/../../../escaped.txt"):
            archive.writestr(f"repo-commit/{name}", "corpus")
    assert [path.name for path in fetch(source, tmp_path / "downloads").iterdir()] == ["a.txt"]
    assert not list(tmp_path.rglob("escaped.txt"))


def test_docrel_data_is_used_and_verified(source, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCREL_DATA", str(tmp_path / "data"))
    with pytest.raises(DocRelError, match="DOCREL_DATA has no c/a.txt"):
        fetch(source)
    path = tmp_path / "data" / "c" / "a.txt.gz"
    path.parent.mkdir(parents=True)
    path.write_bytes(gzip.compress(b"corpus"))
    assert fetch(source) == path
    path.write_bytes(gzip.compress(b"other"))
    with pytest.raises(DocRelError, match="differs"):
        fetch(source)
