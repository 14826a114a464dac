"""`docrel extract` on a corpus: workers, resuming, bad documents, and Ray."""

import csv
import gzip
import json
import os
import random
import re
import resource
import secrets
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from spacy_docrel import read, to_records, write
from spacy_docrel.extraction import chunks, job, local
from spacy_docrel.extraction.corpus import parts_folder
from spacy_docrel.formats import Report
from spacy_docrel.formats.record import Record

from ..helpers import CASES, DEMO, ROOT, marked

TRAIN = DEMO / "train.pubtator"
BIN = Path(sys.executable).parent


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Six chunks of documents, with an ID for each. A long last word fills them cheaply."""
    padded = re.sub(r"\|a\|.*", rf"\g<0> {'x' * 500}.", TRAIN.read_text())
    articles = [(own.split("|")[0], own) for own in padded.strip().split("\n\n")[1:]] * 105
    text = "\n\n".join(own.replace(name, f"n{n}") for n, (name, own) in enumerate(articles))
    path = tmp_path_factory.mktemp("corpus") / "corpus.pubtator.gz"
    path.write_bytes(gzip.compress(text.encode()))
    return path


@pytest.fixture(scope="module")
def expected(corpus, model_dir):
    assert start(model_dir, corpus, corpus.with_name("out.tsv"), "-j1").wait() == 0
    return [
        (*row, pytest.approx(score, abs=2e-4)) for *row, score in rows(corpus.with_name("out.tsv"))
    ]


def start(model, source, output, *options, **settings):
    command = [BIN / "docrel", "extract", model, source, "-o", output, *options]
    return subprocess.Popen(command, start_new_session=True, **settings)


def rows(path):
    with Path(path).open() as file:
        table = csv.DictReader(file, delimiter="\t")
        return [(r["doc_id"], r["head_id"], r["tail_id"], float(r["score"])) for r in table]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def saved_parts(output):
    return list(parts_folder(output).glob("[0-9a-f]*"))


def has_ended(process):
    running = subprocess.check_output(["ps", "-A", "-o", "pgid=,stat="], text=True).splitlines()
    return not any(
        int(group) == process.pid and state[0] != "Z" for group, state in map(str.split, running)
    )


@pytest.mark.parametrize(
    ("how", "workers"), [(signal.SIGKILL, "-j2"), (signal.SIGINT, "-j1")], ids=["killed", "ctrl-c"]
)
def test_a_stopped_run_leaves_no_workers_and_resumes(
    how, workers, docrel, corpus, expected, model_dir, tmp_path
):
    output = tmp_path / "out.tsv"
    # A test run in the background inherits that Ctrl-C is ignored.
    settings = {"preexec_fn": partial(signal.signal, signal.SIGINT, signal.SIG_DFL), "text": True}
    first = start(model_dir, corpus, output, "-j2", stderr=subprocess.PIPE, **settings)
    wait_for(lambda: saved_parts(output))
    (os.killpg if how == signal.SIGINT else os.kill)(first.pid, how)
    assert "Traceback" not in first.communicate(timeout=60)[1]
    wait_for(lambda: has_ended(first))
    assert not output.exists()
    docrel("extract", model_dir, corpus, "-o", output, workers)
    assert rows(output) == expected
    assert list(tmp_path.iterdir()) == [output]


@pytest.mark.parametrize(("options", "n_reused"), [([], 2), (["--threshold", "0.1"], 0)])
def test_only_what_is_still_valid_is_reused(docrel, model_dir, monkeypatch, options, n_reused):
    monkeypatch.setattr(chunks, "CHUNK_CHARACTERS", 1000)
    finish, predicted = job.Job.finish, []

    def counting(self, chunk):
        predicted.append(bool(chunk.content))
        if len(predicted) == 3:
            raise OSError("The disk is full")
        return finish(self, chunk)

    monkeypatch.setattr(job.Job, "finish", counting)
    assert "disk is full" in docrel("extract", model_dir, TRAIN, "-o", "out.tsv", "-j1", status=1)
    assert "Read 32 documents" in docrel(
        "extract", model_dir, TRAIN, "-o", "out.tsv", "-j1", *options
    )
    assert predicted[3:].count(False) == n_reused


def test_bad_documents_are_set_aside_and_the_rest_go_on(docrel, model_dir, trained, tmp_path):
    (tmp_path / "in").mkdir()
    bad = f"bad|t|A title\nbad\t0\t4\tNope\tChemical\tC1\n\nlong|t|{'x ' * 500_001}\n\n"
    (tmp_path / "in" / "a.pubtator").write_text(bad + TRAIN.read_text())
    (tmp_path / "in" / "b.txt.gz").write_bytes(gzip.compress(b"Cut off.")[:-5])
    assert "Set aside 3" in docrel("extract", model_dir, "in", "-o", "out.tsv", status=3)
    assert len(rows("out.tsv")) == len(to_records(trained.pipe(read(TRAIN, trained))))
    rejects = [*map(json.loads, (tmp_path / "out.tsv.rejected.jsonl").read_text().splitlines())]
    errors = " ".join(sorted(reject["error"] for reject in rejects))
    assert "a.pubtator:2" in errors and "b.txt.gz" in errors and "long has 1,000,002" in errors
    assert "".join(rejects[0]["original"]) == bad[: bad.index("long")]
    docrel("extract", model_dir, TRAIN, "-o", "out.tsv")
    assert not (tmp_path / "out.tsv.rejected.jsonl").exists()


def test_a_bug_is_not_taken_for_a_bad_document(docrel, model_dir, monkeypatch):
    monkeypatch.setattr(job, "extract", lambda *_: int("a bug"))
    with pytest.raises(ValueError, match="a bug"):
        docrel("extract", model_dir, TRAIN, "-o", "out.tsv")


def test_unknown_labels_are_named_and_can_be_mapped(docrel, model_dir, tmp_path):
    arguments = "extract", model_dir, CASES / "ids" / "unknown-type.pubtator", "-o", "out.tsv"
    assert "--label-map Drug=NEW" in docrel(*arguments, status=1)
    assert "Choose from: chemical" in docrel(*arguments, "--label-map", "Drug=Pill", status=1)
    docrel(*arguments, "--label-map", "Drug=Chemical", "--threshold", 0)
    assert [row[:3] for row in rows("out.tsv")] == [("1", "D008094", "D014202")]
    assert "Mentions labelled Drug ignored" in docrel(*arguments, TRAIN)


def test_a_doc_with_empty_ents_gets_the_pipelines(docrel, blank):
    write([marked(blank, "Tacrolimus caused renal failure.")], "in.spacy")
    docrel("extract", "cdr", "in.spacy", "-o", "out.tsv")
    assert len(rows("out.tsv")) == 1


def test_documents_are_named_apart_or_their_clash_is_reported(docrel):
    docrel("extract", "cdr", CASES / "ids" / "same-stem", "-o", "out.tsv")
    assert [row[0] for row in rows("out.tsv")] == ["2019/abstract", "2020/abstract"]
    for command in (["extract", "cdr"], ["convert"]):
        printed = docrel(*command, TRAIN, TRAIN, "-o", "out.tsv")
        assert "Documents that have the ID of an earlier one: 32" in printed


def test_a_spacy_file_keeps_what_its_docs_had(docrel, model_dir, trained):
    docs = list(read(TRAIN, trained))
    docs[0][0].tag_ = "OWN"
    write(docs, "in.spacy")
    docrel("extract", model_dir, "in.spacy", "-o", "out.spacy")
    found = list(read("out.spacy", trained))
    assert found[0][0].tag_ == "OWN"
    assert len(to_records(found)) == len(to_records(trained.pipe(docs)))


def test_a_huge_document_has_a_chunk_to_itself():
    records = [Record(str(n), "x" * n) for n in (1, 2, chunks.CHUNK_CHARACTERS, 3)]
    assert [len(own) for own, *_ in chunks.in_chunks(records, Report())] == [2, 1, 1]


def test_chunks_that_finish_in_any_order_are_written_in_that_of_the_input(
    docrel, model_dir, monkeypatch
):
    monkeypatch.setattr(chunks, "CHUNK_CHARACTERS", 1000)
    monkeypatch.setattr(chunks, "_SHARD_BYTES", 1)
    command = "extract", model_dir, TRAIN, DEMO / "dev.pubtator", "-j1", "-o"
    docrel(*command, "ordered.tsv")

    def shuffled(*arguments, **settings):
        done = list(local.run_locally(*arguments, **settings))
        assert {chunk.position[0] for chunk in done} == {0, 1}
        return iter(random.Random(0).sample(done, len(done)))

    monkeypatch.setattr(sys.modules["spacy_docrel.cli.extract"], "run_locally", shuffled)
    docrel(*command, "shuffled.tsv")
    assert rows("shuffled.tsv") == rows("ordered.tsv") != []


def test_a_full_disk_is_a_message_and_leaves_the_old_output(corpus, tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    (output := tmp_path / "out.xml").write_text("old")
    command = [BIN / "docrel", "convert", corpus, "-o", output]
    done = subprocess.run(command, preexec_fn=small_disk, capture_output=True, text=True)
    assert (done.returncode, done.stderr[:6]) == (1, "Error:")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.fixture
def cluster(tmp_path_factory):
    """Two nodes on loopback. Yield the address, the environment and their process."""
    pytest.importorskip("ray.data")
    home = tmp_path_factory.mktemp("ray")
    # Without this file, Ray asks the clouds' metadata servers where it is.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    environment = os.environ | {
        "HOME": str(home),
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # keeps every port on loopback
        "RAY_worker_niceness": "0",  # or the other tests starve its workers
        "RAY_health_check_initial_delay_ms": "0",
        "RAY_health_check_period_ms": "1000",
    }
    with TemporaryDirectory() as sockets:  # their paths have to be short
        environment["RAY_TMPDIR"] = sockets
        command = [sys.executable, ROOT / "tests" / "extraction" / "ray_nodes.py"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, env=environment, text=True, **pipes) as nodes:
            yield nodes.stdout.readline().strip(), environment, nodes


def test_a_cluster_gives_the_same_results_though_it_loses_a_node(
    cluster, corpus, expected, model_dir, tmp_path
):
    (address, environment, nodes), output = cluster, tmp_path / "out.tsv"
    run = start(model_dir, corpus, output, "--ray", address, env=environment)
    try:
        wait_for(lambda: saved_parts(output) or run.poll() is not None)
        assert 0 < len(saved_parts(output)) < 5
        print(file=nodes.stdin, flush=True)
        assert nodes.stdout.readline() == "killed\n"
        assert run.wait(timeout=180) == 0
    finally:
        run.kill()
    assert rows(output) == expected
