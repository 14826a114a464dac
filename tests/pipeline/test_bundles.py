import os
import subprocess
import sys
import zipfile

import pytest
import spacy
import srsly
from typer.testing import CliRunner

import spacy_docrel
from spacy_docrel import DocRelError
from spacy_docrel.architectures.pretrained import DATA
from spacy_docrel.cli import app
from spacy_docrel.document.mentions import find_mentions
from spacy_docrel.document.storage import mark_entities_as_predicted
from spacy_docrel.pipeline import bundles
from spacy_docrel.pipeline.bundles import load_bundle, save_bundle

from ..helpers import marked, scores, triples

CASE = "Tacrolimus was started. Two weeks later she developed renal failure."
MARKED = CASE.replace("Tacrolimus", "[Tacrolimus|CHEMICAL]").replace(
    "renal failure", "[renal failure|DISEASE]"
)
PROTOCOL = "Add 5 ml of buffer to the tube.\nCentrifuge for 10 min at 4°C."


@pytest.fixture(scope="module")
def cdr():
    return spacy_docrel.load("cdr")


def test_cdr_goes_from_raw_text_to_mesh_ids(cdr):
    (rel,) = cdr(CASE)._.relations
    assert (rel.head.id, rel.label, rel.tail.id) == ("D016559", "CID", "D051437")
    assert rel.is_cross_sentence
    assert [cdr(text)._.relations for text in ("", " ", "It rained.")] == [()] * 3


def test_an_unknown_name_stays_unlinked(cdr):
    (rel,) = cdr("Velotrexamine-induced renal failure: a case report.")._.relations
    assert (rel.head.text, rel.head.linked, rel.tail.linked) == ("Velotrexamine", False, True)


def test_wetlab_goes_from_raw_text_to_steps():
    found = triples(spacy_docrel.load("wetlab")(PROTOCOL))
    assert {("Add", "Acts-on", "buffer"), ("Centrifuge", "Setting", "10 min")} <= set(found)


def test_the_command_takes_a_bundled_name_and_a_long_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cdr").mkdir()
    (tmp_path / "cdr" / "paper.txt").write_text(("The ward was quiet. " * 6 + "\n\n") * 100 + CASE)
    result = CliRunner().invoke(app, ["extract", "cdr", "cdr", "-o", "out.tsv"])
    assert result.exit_code == 0, result.output
    assert "paper\tD016559\tTacrolimus\tChemical\tCID" in (tmp_path / "out.tsv").read_text()


def test_the_component_runs_after_any_ner_and_needs_no_training(cdr, tmp_path):
    nlp = spacy.blank("de")
    nlp.add_pipe("doc_relation", config={"pretrained": "cdr"})
    nlp.initialize()
    nlp.to_disk(tmp_path)
    (expected,) = cdr.get_pipe("doc_relation")(marked(cdr, MARKED))._.relations
    for host in (nlp, spacy.load(tmp_path)):
        (rel,) = host(marked(host, MARKED))._.relations
        assert rel.score == pytest.approx(expected.score, abs=1e-5)


def test_a_saved_pretrained_component_needs_its_bundle_no_more(tmp_path, monkeypatch):
    nlp = spacy.blank("en")
    nlp.add_pipe("doc_relation", config={"pretrained": "wetlab"})
    assert "Acts-on" in nlp.pipe_labels["doc_relation"]
    text = "[Spin|Action] the [tube|Location]\nand [fill|Action] the [tube|Location]."
    expected = scores([nlp(marked(nlp, text))])
    nlp.to_disk(tmp_path)
    monkeypatch.setattr(bundles, "DATA", tmp_path / "gone")
    assert scores([spacy.load(tmp_path)(marked(nlp, text))]) == expected != {}
    # Format 2 did not store the settings that came with the model.
    cfg = srsly.read_json(path := tmp_path / "doc_relation" / "cfg")
    del cfg["inherited_settings"]
    srsly.write_json(path, cfg | {"version": 2})
    assert scores([spacy.load(tmp_path)(marked(nlp, text))]) == expected


def test_the_main_paths_end_under_torchs_default_threads(tmp_path):
    program = f"""
import spacy_docrel
from spacy_docrel.document.mentions import find_mentions
from spacy_docrel.document.storage import mark_entities_as_predicted
nlp = spacy_docrel.load("cdr")
texts = [{CASE!r} * 30] * 12
alone = [len(doc._.relations) for doc in nlp.pipe(texts)]
assert alone == [len(doc._.relations) for doc in nlp.pipe(texts, n_process=2, batch_size=6)]
"""
    (tmp_path / "case.txt").write_text(CASE)
    environment = {name: value for name, value in os.environ.items() if "THREADS" not in name}
    for arguments in (["-c", program], ["-m", "spacy_docrel", "extract", "cdr", ".", "-o", "-"]):
        command = [sys.executable, *arguments]
        printed = subprocess.check_output(command, cwd=tmp_path, env=environment, timeout=120)
    assert b"Tacrolimus" in printed


def test_settings_apply_to_a_bundle():
    nlp = spacy_docrel.load("cdr", config={"components.doc_relation.threshold": 1.0})
    assert nlp(CASE)._.relations == ()
    with pytest.raises(DocRelError, match="biomed, cdr, wetlab"):
        spacy_docrel.load("../cdr")


def test_a_bundle_is_saved_whole_and_runs_in_several_processes(cdr, tmp_path):
    cdr.to_disk(tmp_path)
    docs = spacy.load(tmp_path).pipe([CASE] * 2, n_process=2, batch_size=1)
    assert scores(docs) == pytest.approx(scores([cdr(CASE)]), abs=1e-5)


def test_bundling_again_loses_nothing_and_stores_shared_weights_once(cdr, tmp_path):
    save_bundle(spacy_docrel.load("cdr"), tmp_path)
    assert scores([load_bundle(tmp_path)(CASE)]) == scores([cdr(CASE)])
    assert size_of(tmp_path) < (DATA / "biomedical.npz").stat().st_size


def test_the_weights_are_small_and_hold_no_pickle():
    assert size_of(DATA) < 50_000_000
    for path in (path for path in DATA.rglob("*") if path.is_file() and path.suffix != ".npz"):
        # torch.save writes a zip archive with a data.pkl.
        assert not zipfile.is_zipfile(path)
        assert b"data.pkl" not in path.read_bytes()


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def test_a_relation_loses_score_where_the_ner_is_unsure_of_its_mention():
    nlp = spacy_docrel.load("wetlab")
    doc = nlp("Add buffer. Discard the pellet.")

    def scores(doubtful):
        found = {own: 1 - 0.2 * (own.start == doubtful) for own in find_mentions(doc)}
        mark_entities_as_predicted(doc, found)
        return {own.tail.text: own.score for own in nlp.get_pipe("doc_relation")(doc)._.relations}

    sure, unsure = scores(None), scores(doc.text.index("buffer"))
    assert unsure["buffer"] < sure["buffer"] and unsure["pellet"] == sure["pellet"]
