"""Folders, compression, size limits and what is left on the disk."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from spacy_docrel import DocRelError, write
from spacy_docrel.formats.files import source, xml_elements

from ..helpers import DEMO, texts


def test_links_to_folders_are_followed_once(load, saved, tmp_path):
    saved("elsewhere/a.txt", "A")
    saved("in/b.txt", "B")
    (tmp_path / "in" / "link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "in" / "loop").symlink_to(tmp_path / "in")
    assert [doc.text for doc in load(tmp_path / "in")] == ["B", "A"]


def test_a_broken_link_or_an_unreadable_folder_is_refused(docrel, saved, tmp_path, monkeypatch):
    saved("in/a.txt", "A")
    saved("in/locked/b.txt", "B")
    (tmp_path / "in" / "gone").symlink_to(tmp_path / "nowhere")
    scan = os.scandir

    def scandir(path):  # Permissions do not hold for root.
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", path)
        return scan(path)

    monkeypatch.setattr(os, "scandir", scandir)
    printed = docrel("convert", "in", "-o", "out.spacy", "--skip-bad", status=3)
    assert "in/gone: cannot read" in printed and "in/locked: cannot read" in printed


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zst"])
def test_compressed_files(load, saved, tmp_path, suffix):
    docs = load(DEMO / "dev.pubtator")
    write(docs, tmp_path / f"a.pubtator{suffix}")
    assert texts(load(tmp_path / f"a.pubtator{suffix}")) == texts(docs)
    with pytest.raises(DocRelError, match=f"b.pubtator{suffix}: cannot read this file"):
        load(saved(f"b.pubtator{suffix}", "This is not compressed."))


@pytest.mark.parametrize(
    ("name", "template", "filler"),
    [
        ("a.xml", "<collection><document><id>{}</id></document></collection>", "x"),
        ("a.xml", "<collection><document>{}</document></collection>", "<a/>"),
        ("a.json", '[{{"passages": [{}0]}}]', "0,"),
    ],
    ids=["text", "elements", "json"],
)
def test_an_oversized_document_is_refused(load, saved, monkeypatch, name, template, filler):
    monkeypatch.setattr(source, "MAX_CHARACTERS", 100_000)
    monkeypatch.setattr(xml_elements, "_MAX_ELEMENTS", 1_000)
    with pytest.raises(DocRelError, match=f"{name}, document 1: this has over"):
        load(saved(name, template.format(filler * 300_000)))


def test_a_private_output_stays_private_and_old_rejects_go(docrel, saved):
    saved("a.jsonl", '{"text": "A"}\n{"text": 5}')
    saved("out.spacy", "").chmod(0o600)
    rejects = Path("out.spacy.rejected.jsonl")
    docrel("convert", "a.jsonl", "-o", "out.spacy", "--skip-bad", status=3)
    assert {own.stat().st_mode & 0o777 for own in (Path("out.spacy"), rejects)} == {0o600}
    docrel("convert", saved("a.jsonl", '{"text": "A"}'), "-o", "out.spacy")
    assert not rejects.exists()


def test_being_told_to_stop_leaves_no_temporary_files(saved, tmp_path):
    path = saved("a.jsonl", '{"text": "A few words."}\n' * 500_000)
    command = [sys.executable, "-m", "spacy_docrel", "convert", path, "-o", tmp_path / "out.xml"]
    with subprocess.Popen(command) as process:
        while not any(tmp_path.glob(".docrel-*/*")) and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
    assert (process.returncode, list(tmp_path.iterdir())) == (130, [path])
