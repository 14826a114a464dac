import json
import os
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import distribution

import pytest
import safetensors.torch
import spacy
from spacy.util import load_config, load_model_from_config

from scripts import configs, prepare, pretrain, subsets
from scripts.corpora import PUBLIC
from spacy_docrel import DocRelError, read, write

from ..helpers import DEMO, ROOT, SMALL_GRAPH, marked, pipeline, train, triples


def test_run_all_gives_wheels_that_load_by_name(tmp_path):
    project, site = tmp_path / "a project", tmp_path / "site"
    project.mkdir()
    for name in ("assets", "configs", "scripts", "spacy_docrel"):
        shutil.copytree(ROOT / name, project / name)
    for name in (
        "project.yml",
        "setup.cfg",
        "docrel_launcher.py",
        "pyproject.toml",
        "README.md",
        "LICENSE",
    ):
        shutil.copy(ROOT / name, project)
    offline = {**os.environ, "PIP_NO_INDEX": "1"}
    subprocess.run(
        [sys.executable, "-m", "spacy", "project", "run", "all"],
        cwd=project,
        env=offline,
        check=True,
    )
    assert json.loads((project / "metrics" / "test.json").read_text())["rel_f"] > 0.6

    for wheel in (project / "packages").glob("*.whl"):
        zipfile.ZipFile(wheel).extractall(site)
    assert "Requires-Dist: spacy-docrel" in next(
        site.glob("en_relations-*/METADATA")
    ).read_text().replace("_", "-")
    shipped, kept = (
        sorted(path.relative_to(root) for path in (root / "spacy_docrel" / "data").rglob("*"))
        for root in (site, ROOT)
    )
    assert shipped == kept
    program = """
import sys, spacy
nlp = spacy.load("en_relations")
from spacy_docrel import read
doc = next(read(sys.argv[1], nlp))
doc._.relations = []
print([(r.head.text, r.label, r.tail.text) for r in nlp(doc)._.relations])
"""
    command = [sys.executable, "-c", program, DEMO / "test.pubtator"]
    output = subprocess.check_output(command, cwd=site, text=True)
    assert output == "[('Statrivan', 'CID', 'myopathy')]\n"


@pytest.mark.parametrize(
    "path", sorted((ROOT / "configs").glob("*.cfg")), ids=lambda path: path.stem
)
def test_configs_are_valid(path):
    nlp = load_model_from_config(load_config(path), auto_fill=True)
    assert nlp.pipe_names == ["doc_relation"]


def test_the_configs_are_those_that_the_defaults_give():
    saved = {path.stem: path.read_text("utf-8") for path in (ROOT / "configs").glob("*.cfg")}
    assert saved == {name: configs.text_of(recipe) for name, recipe in configs.VARIANTS.items()}


def test_entry_points_name_what_is_registered():
    points = [
        point
        for point in distribution("spacy-docrel").entry_points
        if point.group.startswith(("spacy_", "thinc_"))
    ]
    architectures = {
        name for name in spacy.registry.architectures.get_all() if name.startswith("spacy_docrel")
    }
    assert {point.name for point in points if point.group == "spacy_architectures"} == architectures
    assert all(callable(point.load()) for point in points)


def test_the_users_own_files_get_the_config_that_suits_them(tmp_path, blank):
    own = tmp_path / "own"
    write([marked(blank, "[Spin|Action] the [tube|Place]", [(0, "on", 1)])], own / "train")
    with pytest.raises(DocRelError, match="starts with 'dev'"):
        prepare.main(str(own), tmp_path / "corpus")
    for split in ("dev", "test"):
        write(read(DEMO / f"{split}.pubtator", blank), own / f"{split}.spacy")
    prepare.main(str(own), tmp_path / "corpus")
    assert 'grouping = "mention"' in (tmp_path / "corpus" / "config.cfg").read_text()
    with pytest.raises(DocRelError, match="the project writes here"):
        prepare.main(str(own), own)


@pytest.mark.parametrize(
    ("text", "segmentation"),
    [
        ("[Spin|Action] the [tube|Place].\nMix well.\nWait.", "lines"),
        ("[Spin|Action] the [tube|Place]. Mix well. Wait.", "sentences"),
        ("[Spin|Action] the\n[tube|Place] and\nwait.", "sentences"),
    ],
)
def test_only_protocols_are_split_into_lines(text, segmentation, blank, tmp_path):
    prepare.write_config("auto", [marked(blank, text, [(0, "on", 1)])], {}, tmp_path / "auto.cfg")
    settings = load_config(tmp_path / "auto.cfg")["components"]["doc_relation"]
    assert settings["segmentation"] == segmentation


def test_copies_of_a_test_document_are_left_out_of_training(blank):
    text = " ".join(f"word{number}" for number in range(40))
    copies = [text.upper().replace(" ", ", "), f"A new title. {text} And an end.", "Spin."]
    others = [text[: len(text) // 2], "Something else."]
    training, test = ([*map(blank, texts)] for texts in (copies + others, [text, "spin"]))
    assert [doc.text for doc in subsets.without_copies(training, test)] == others


def test_five_folds_score_each_document_once_and_never_train_on_it():
    folds = [PUBLIC[f"gda-fold-{number}"].digits for number in range(5)]
    assert sorted(digit for fold in folds for digit in fold["test"]) == list(range(10))
    assert all(sorted(sum(map(list, fold.values()), [])) == list(range(10)) for fold in folds)


def test_pretraining_writes_weights_that_the_encoder_starts_from(tmp_path):
    path = tmp_path / "encoder.safetensors"
    pretrain.main([DEMO / "train.pubtator"], path, width=16, steps=3)
    encoder = {"@architectures": "spacy_docrel.PretrainedBiLSTM.v1", "weights": str(path)}
    nlp = train(pipeline(model=SMALL_GRAPH | {"encoder": encoder}), DEMO / "dev.pubtator", epochs=1)
    module = nlp.get_pipe("doc_relation").model.layers[0].shims[0].module
    stored = safetensors.torch.load_file(path)
    assert module.lexicon.output.weight.equal(stored["lexicon.output.weight"].float())


def test_repeated_lines_keep_one_copy_of_their_annotation(blank):
    text = "[Spin|Action] the [tube|Place]\n[Mix|Action] the [%s|Place]"
    docs = [marked(blank, text % thing, [(0, "on", 1), (2, "on", 3)]) for thing in ("cup", "jar")]
    for doc in docs:
        doc.spans["mentions"] = doc.ents
    kept = [
        triple for doc in subsets.without_repeated_lines(docs, seed=0) for triple in triples(doc)
    ]
    assert sorted(kept) == [("Mix", "on", "cup"), ("Mix", "on", "jar"), ("Spin", "on", "tube")]
