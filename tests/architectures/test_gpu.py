import subprocess
import sys

import pytest
import spacy
import torch
from thinc.compat import has_cupy_gpu, has_torch_cuda_gpu
from torch.utils._python_dispatch import TorchDispatchMode

from spacy_docrel import read, write
from spacy_docrel.features import batching
from spacy_docrel.nn import precision
from spacy_docrel.pipeline.loading import load_pipeline
from spacy_docrel.pipeline.running import extract

from ..helpers import DEMO, ROOT, SMALL_MODELS, examples_of, marked, pipeline, scores, train

DEV = DEMO / "dev.pubtator"
CASE = "[Isovazid|Chemical] caused [jaundice|Disease]. It passed."

needs_gpu = pytest.mark.skipif(
    not (has_cupy_gpu and has_torch_cuda_gpu), reason="needs a GPU and cupy"
)
# Each of these makes a GPU's host wait.
SYNCHRONISING = {"nonzero", "_local_scalar_dense", "bincount", "_unique2", "repeat_interleave"}


class CountSynchronisations(TorchDispatchMode):
    count = 0

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        self.count += operation.overloadpacket.__name__ in SYNCHRONISING
        return operation(*args, **kwargs or {})


def python(*arguments):
    subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True)


@pytest.mark.parametrize("name", SMALL_MODELS)
def test_mixed_precision_trains_and_predicts_like_full_precision(name, monkeypatch):
    """The CPU stands in: its autocast takes the same layers in bfloat16."""
    full = train(pipeline(model=SMALL_MODELS[name], threshold=0.0), DEV, epochs=2)
    expected, saved = scores(full.pipe(read(DEV, full))), full.to_bytes()
    monkeypatch.setattr(precision, "has_bfloat16", lambda device: True)
    mixed = pipeline(model=SMALL_MODELS[name], threshold=0.0).from_bytes(saved)
    found = scores(mixed.pipe(read(DEV, mixed)))
    assert found != expected
    assert found == pytest.approx(expected, abs=0.02)
    assert mixed.update(examples_of(mixed, DEV))["doc_relation"] > 0


@pytest.mark.parametrize("name", SMALL_MODELS)
def test_more_documents_need_no_more_synchronisation(name):
    nlp, counts = train(pipeline(model=SMALL_MODELS[name]), DEV, epochs=0), []
    for copies in (4, 16):
        examples = examples_of(nlp, [marked(nlp, CASE, [(0, "CID", 1)])] * copies)
        with CountSynchronisations() as counter:
            nlp.update(examples)
            list(nlp.pipe(example.reference for example in examples))
        counts.append(counter.count)
    assert counts[0] == counts[1] > 0


def test_any_accelerator_gets_large_batches(monkeypatch):
    monkeypatch.setattr(batching, "get_torch_default_device", lambda: torch.device("mps"))
    assert list(batching.group_by_size({0: 20_000, 1: 20_000})) == [[0, 1]]


@needs_gpu
@pytest.mark.parametrize(
    "config", ["document_graph", "fast_context_aware", "context_aware", "gp_gnn"]
)
def test_a_model_trained_on_the_gpu_predicts_the_same_on_the_cpu(config, blank, tmp_path):
    corpus, model = tmp_path / "train.spacy", tmp_path / "model-last"
    write(read(DEMO / "train.pubtator", blank), corpus)
    python(
        *("spacy", "train", ROOT / "configs" / f"{config}.cfg", "-o", tmp_path, "--gpu-id", 0),
        *("--paths.train", corpus, "--paths.dev", corpus),
        *("--training.max_steps", 200, "--training.eval_frequency", 200),
    )
    nlp = spacy.load(model, config={"components.doc_relation.threshold": 0.0})
    assert nlp.meta["performance"]["rel_intra_f"] > 0.5
    assert_the_gpu_agrees(model, nlp, tmp_path)


@needs_gpu
def test_a_model_trained_on_the_cpu_predicts_the_same_on_the_gpu(tmp_path):
    assert_the_gpu_agrees("cdr", load_pipeline("cdr", threshold=0), tmp_path)


def assert_the_gpu_agrees(model, nlp, folder):
    output = folder / "out.spacy"
    python("spacy_docrel", "extract", model, DEV, "-o", output, "--gpu-id", 0, "--threshold", 0)
    expected = scores(extract(nlp, read(DEV, nlp)))
    assert scores(read(output, nlp)) == pytest.approx(expected, abs=0.03)
