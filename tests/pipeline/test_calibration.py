from dataclasses import asdict

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.cli.train import train as spacy_train
from spacy.util import load_config

from spacy_docrel import DocRelError, read, write
from spacy_docrel.evaluation.scorer import calibration_error
from spacy_docrel.pipeline.calibration import Calibration, fit_calibration, sigmoid

from ..helpers import DEMO, ROOT, SMALL_GRAPH, examples_of, marked, pipeline, scores, train

DEV = DEMO / "dev.pubtator"


def test_overconfident_scores_come_to_mean_what_they_say():
    rng = np.random.default_rng(0)
    logits = rng.normal(-1, 2, size=(20_000, 2))
    targets = rng.random(logits.shape) < sigmoid(logits)
    claimed = sigmoid(3 * logits + [2, -1])
    calibration = fit_calibration(claimed, targets, np.ones_like(claimed, bool))
    calibrated = calibration.apply(claimed)
    assert calibration.slope == pytest.approx(1 / 3, abs=0.02)
    assert calibration_error(claimed.ravel(), targets.ravel()) > 0.1
    assert calibration_error(calibrated.ravel(), targets.ravel()) < 0.02

    def f1(threshold):
        found = calibrated >= threshold
        return 2 * (found & targets).sum() / (found.sum() + targets.sum())

    assert f1(calibration.threshold) > max(map(f1, np.arange(0.05, 1, 0.05))) - 0.005


@given(st.lists(st.tuples(st.floats(0, 1), st.booleans()), max_size=8))
def test_any_dev_set_gives_a_calibration_that_keeps_the_order(rows):
    claimed, targets = np.array(rows).reshape(-1, 2, 1).transpose(1, 0, 2)
    calibration = fit_calibration(claimed, targets, np.ones_like(claimed, bool))
    assert 0 < calibration.threshold < 1
    assert (np.diff(calibration.apply(np.linspace(0, 1, 9)[:, None])[:, 0]) > 0).all()


def test_the_error_is_the_gap_between_score_and_precision():
    assert calibration_error([0.8] * 5, [True] * 4 + [False]) == pytest.approx(0)
    assert calibration_error([0.95, 0.95, 0.5, 0.5], [1, 0, 1, 0]) == pytest.approx(0.225)


@pytest.mark.parametrize("is_sourced", [False, True])
def test_spacy_train_calibrates_on_dev_and_saves_the_result(blank, tmp_path, model_dir, is_sourced):
    config = load_config(ROOT / "configs" / "document_graph.cfg")
    config["components"]["doc_relation"]["model"] = SMALL_GRAPH
    if is_sourced:
        config["components"]["doc_relation"] = {"source": str(model_dir)}
    config["training"].update(max_steps=40, eval_frequency=20)
    for split in ("train", "dev"):
        config["paths"][split] = str(tmp_path / f"{split}.spacy")
        write(read(DEMO / f"{split}.pubtator", blank), config["paths"][split])
    config.to_disk(tmp_path / "config.cfg", interpolate=False)
    spacy_train(tmp_path / "config.cfg", tmp_path)
    (tmp_path / "dev.spacy").unlink()

    nlp = spacy.load(tmp_path / "model-best")
    component = nlp.get_pipe("doc_relation")
    stored = component.calibration
    assert component.threshold == stored.threshold
    logged = nlp.meta["performance"]["rel_f"]
    assert nlp.evaluate(examples_of(nlp, DEV))["rel_f"] == pytest.approx(logged) != 0
    component.calibrate(read(DEV, nlp))
    assert component.calibration.slope == pytest.approx(stored.slope, abs=1e-4) != 1


def test_scoring_changes_nothing():
    nlp = pipeline()
    nlp.config["initialize"]["components"]["doc_relation"] = {"dev": str(DEV)}
    component = train(nlp, DEMO / "train.pubtator", epochs=2).get_pipe("doc_relation")
    before = component.to_bytes(exclude=["vocab"])
    assert nlp.evaluate(examples_of(nlp, DEMO / "test.pubtator"))["rel_gold"] > 0
    assert component.to_bytes(exclude=["vocab"]) == before


def test_a_calibration_can_be_carried_to_a_run_without_dev():
    nlp, frozen = pipeline(), Calibration(0.5, [1.0], 0.3)
    nlp.config["initialize"]["components"]["doc_relation"] = {"calibration": asdict(frozen)}
    train(nlp, DEV, epochs=1).evaluate(examples_of(nlp, DEV))
    assert nlp.get_pipe("doc_relation").calibration == frozen
    assert min(scores(nlp.pipe(read(DEV, nlp))).values()) >= 0.3


def test_calibration_needs_annotation(trained):
    with pytest.raises(DocRelError, match="annotated"):
        trained.get_pipe("doc_relation").calibrate([marked(trained, "[a|Chemical] [b|Disease]")])
