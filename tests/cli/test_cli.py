import csv
import io
import json
import re
import shutil
import sys
from importlib.metadata import version

import pytest
import spacy

from spacy_docrel import read, to_records
from spacy_docrel.document.annotation import Relation
from spacy_docrel.evaluation.curves import precision_and_recall
from spacy_docrel.evaluation.matching import Outcome
from spacy_docrel.vectors import load_vectors

from ..helpers import DEMO, scores

TRAIN = DEMO / "train.pubtator"


@pytest.fixture
def with_ruler(model_dir, tmp_path):
    nlp = spacy.load(model_dir, config={"components.doc_relation.threshold": 0.0})
    patterns = [
        {"label": "CHEMICAL", "pattern": "ombrafil"},
        {"label": "DISEASE", "pattern": "pancreatitis"},
    ]
    nlp.add_pipe("entity_ruler", first=True).add_patterns(patterns)
    nlp.to_disk(tmp_path / "with_ruler")
    return "with_ruler"


def evaluate(docrel, tmp_path, *arguments):
    assert "Across sentences" in docrel("evaluate", *arguments, "-o", "scores.json")
    return json.loads((tmp_path / "scores.json").read_text())


def test_convert_joins_its_inputs(docrel, blank):
    assert "Read 40 documents" in docrel(
        "convert", TRAIN, DEMO / "dev.pubtator", "-o", "both.spacy"
    )
    assert len(list(read("both.spacy", blank))) == 40


def test_extract_writes_what_the_pipeline_predicts(docrel, model_dir, trained):
    docrel("extract", model_dir, DEMO / "dev.pubtator", "-o", "out.pubtator")
    expected = scores(trained.pipe(read(DEMO / "dev.pubtator", trained)))
    assert scores(read("out.pubtator", trained)) == pytest.approx(expected, abs=1e-4)


def test_extract_uses_the_inputs_entities_or_else_the_pipelines(docrel, with_ruler, tmp_path):
    (tmp_path / "note.txt").write_text("She took ombrafil. Then came pancreatitis.")
    (tmp_path / "own.pubtator").write_text(
        "own|t|ombrafil and pancreatitis\nown\t0\t8\tombrafil\tChemical\tC1\n"
    )
    docrel("extract", with_ruler, "note.txt", "own.pubtator", "-o", "out.tsv")
    _, row = (tmp_path / "out.tsv").read_text().splitlines()
    assert row.startswith("note\tombrafil\tombrafil\tCHEMICAL\tCID\tpancreatitis")
    assert row.endswith("\tShe took ombrafil. Then came pancreatitis.\tfalse\tfalse")


def test_evaluate_with_gold_pipeline_and_other_entities(docrel, with_ruler, tmp_path):
    lines = TRAIN.read_text().splitlines(keepends=True)
    for label, other in (("Chemical", "Disease"), ("Disease", "Chemical")):
        kept = [
            line
            for line in lines
            if f"\t{other}\t" not in line and "CID" not in line and "\tjaundice\t" not in line
        ]
        (tmp_path / f"{label}.txt").write_text("".join(kept))
    gold = evaluate(docrel, tmp_path, with_ruler, TRAIN)
    total = gold["rel_gold"]
    assert gold["rel_r"] == pytest.approx(1)
    assert gold["rel_p"] == pytest.approx(total / gold["pairs"])
    found = evaluate(docrel, tmp_path, with_ruler, TRAIN, "--entities", "pipeline")
    assert found["rel_r"] == pytest.approx(1 / total)
    files = evaluate(
        docrel,
        tmp_path,
        with_ruler,
        TRAIN,
        "--entities",
        "Chemical.txt",
        "--entities",
        "Disease.txt",
    )
    assert files["rel_r"] == pytest.approx((total - 1) / total)


def test_given_pairs_ignores_the_threshold_and_links_across_sentences(docrel, model_dir, tmp_path):
    result = evaluate(docrel, tmp_path, model_dir, TRAIN, "--given-pairs", "--threshold", 1)
    assert (result["rel_f"], result["rel_inter_gold"]) == (pytest.approx(1), 0)


def test_evaluate_lists_its_errors_and_plots(docrel, with_ruler, tmp_path):
    arguments = with_ruler, TRAIN, "--entities", "pipeline", "--errors", "errors.csv"
    result = evaluate(docrel, tmp_path, *arguments, "--plot", "curve.svg")
    with (tmp_path / "errors.csv").open() as file:
        rows = list(csv.DictReader(file))
    missed = [row for row in rows if row["error"] == "missed"]
    assert len(missed) == round(result["rel_gold"] * (1 - result["rel_r"]))
    assert all(row["head_text"].casefold() in row["evidence"].casefold() for row in rows)
    assert "Precision" in (tmp_path / "curve.svg").read_text()


def test_the_curve_takes_equal_scores_together():
    cases = [(0.9, True), (0.5, True), (0.5, False), (None, True)]
    outcomes = [
        Outcome(is_gold or None, score and Relation(None, "r", None, score), "r", (), False)
        for score, is_gold in cases
    ]
    precision, recall = precision_and_recall(outcomes)
    assert [*precision, *recall] == pytest.approx([1, 2 / 3, 1 / 3, 2 / 3])


def test_the_score_and_the_page_are_those_of_the_rows_that_extract_writes(docrel, blank, tmp_path):
    texts = ["Tacrolimus caused renal failure.", "Velotrexamine-induced renal failure."]
    (tmp_path / "gold.pubtator").write_text(
        "".join(f"{n}|t|{text}\n{n}\tCID\tD016559\tD051437\n" for n, text in enumerate(texts))
    )
    docrel("extract", "cdr", "gold.pubtator", "-o", "out.spacy")
    assert [row["head_linked"] for row in to_records(read("out.spacy", blank))] == [True, False]
    result = evaluate(docrel, tmp_path, "cdr", "gold.pubtator", "--entities=pipeline")
    assert (result["rel_matched_by"], result["rel_p"]) == ("id", pytest.approx(0.5))
    page = docrel("view", "out.spacy", "--gold", "gold.pubtator", "-o", "-")
    assert re.findall(r'"verdict":"(\w+)"', page) == ["correct", "wrong", "missed"]


def test_predictions_are_refused_as_gold(docrel, model_dir):
    docrel("extract", model_dir, TRAIN, "-o", "out.pubtator")
    assert "a model's predictions" in docrel("evaluate", model_dir, "out.pubtator", status=1)
    page = "view", TRAIN, "--gold", "out.pubtator", "-o", "page.html"
    assert "a model's predictions" in docrel(*page, status=1)


@pytest.mark.parametrize(
    "saved",
    [
        "1|t|Lithium caused tremor.\n",
        '{"text": "Lithium caused tremor."}\n{"text": "No."}\n',
        "[3H] Lithium caused tremor.",
    ],
)
def test_standard_input_and_output(docrel, monkeypatch, tmp_path, saved):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(saved.encode())))
    printed = docrel("extract", "cdr", "-", "-o", "-")
    assert printed.startswith("doc_id\t") and "\tD008094\t" in printed
    assert "1 predicted relation to standard output" in printed
    assert not list(tmp_path.iterdir())


def test_the_version(docrel):
    assert docrel("--version") == f"spacy-docrel {version('spacy-docrel')}\n"


def test_a_damaged_model_is_a_message(docrel, model_dir, tmp_path):
    weights = shutil.copytree(model_dir, tmp_path / "copy") / "doc_relation" / "model"
    weights.write_bytes(weights.read_bytes()[:1000])
    assert "cannot load this pipeline" in docrel(
        "extract", "copy", TRAIN, "-o", "out.tsv", status=1
    )


@pytest.mark.parametrize("name", ["v.npz", "v.bin", "v.vec"])
def test_vectors_put_words_of_like_use_together(docrel, tmp_path, name):
    fruit = [f"we eat ripe {word} slices daily" for word in ("Apple", "pear")]
    tools = [f"they swing one {word} at work" for word in ("axe", "hammer")]
    (tmp_path / "text.txt").write_text("\n".join((fruit + tools) * 3000))
    docrel("vectors", "text.txt", "-o", name, "--width", 8, "--threads", 1)
    table = load_vectors(name)
    vector = dict(zip(table.words, table.directions.astype(float), strict=True))
    assert vector["apple"] @ vector["pear"] > 0 > vector["apple"] @ vector["axe"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("convert missing.txt -o out.tsv", "no such file"),
        ("convert note.txt -o note.txt --to tsv", "part of the input"),
        ("convert note.txt -o out.xyz", "--to"),
        ("convert note.txt -o out.tsv --from xml", "Cannot read the format 'xml'"),
        ("extract nowhere note.txt -o out.tsv", "neither a pipeline's folder"),
        ("extract MODEL note.txt -o out.tsv", "no entities"),
        ("evaluate MODEL note.txt", "no gold relations"),
        ("evaluate MODEL note.txt --entities pipeline", "finds no entities"),
        ("convert note.txt -o out.tsv --rename Nope=X", "no label 'Nope'"),
        ("convert note.txt -o out.tsv --rename Nope", "OLD=NEW"),
        ("convert note.txt -o out.tsv --dev out.tsv", "same name"),
        ("convert note.txt -o out.tsv --dev dev.tsv", "at least two"),
        ("convert note.txt -o out.json", "--to"),
        ("check note.txt", "no relations"),
        ("init note.txt -o config.cfg", "no relations"),
        ("graph note.txt -o out.png", ".graphml"),
        ("view note.txt -o out.html --gold note.txt", "no annotated document"),
        ("evaluate MODEL note.txt --plot out.txt", ".png"),
        ("extract MODEL note.txt -o out.tsv --ray local", "running cluster"),
        ("vectors note.txt -o out.npz", "more text"),
    ],
)
def test_errors_are_messages_and_leave_no_output(docrel, model_dir, tmp_path, arguments, message):
    (tmp_path / "note.txt").write_text("Some text.")
    error = docrel(
        *(model_dir if word == "MODEL" else word for word in arguments.split()), status=1
    )
    assert error.startswith("Error: ")
    assert message in error
    assert [path.name for path in tmp_path.iterdir()] == ["note.txt"]
