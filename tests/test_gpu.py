import subprocess
import sys

import pytest
import spacy
from thinc.compat import has_cupy_gpu, has_torch_cuda_gpu

from spacy_docrel import read, write

from .helpers import DEMO, ROOT, scores

pytestmark = pytest.mark.skipif(
    not (has_cupy_gpu and has_torch_cuda_gpu), reason="needs a GPU and cupy"
)


def python(*arguments):
    subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True)


@pytest.mark.parametrize(
    "config", ["document_graph", "fast_context_aware", "context_aware", "gp_gnn"]
)
def test_a_model_trained_on_the_gpu_predicts_the_same_on_the_cpu(config, blank, tmp_path):
    corpus, model, output = (
        tmp_path / "train.spacy",
        tmp_path / "model-last",
        tmp_path / "out.spacy",
    )
    write(read(DEMO / "train.pubtator", blank), corpus)
    python(
        *(
            "spacy",
            "train",
            ROOT / "configs" / f"{config}.cfg",
            "--output",
            tmp_path,
            "--gpu-id",
            0,
        ),
        *("--paths.train", corpus, "--paths.dev", corpus),
        *("--training.max_steps", 200, "--training.eval_frequency", 200),
    )
    python("spacy_docrel", "extract", model, corpus, "-o", output, "--gpu-id", 0, "--threshold", 0)
    nlp = spacy.load(model, config={"components.doc_relation.threshold": 0.0})
    assert nlp.meta["performance"]["rel_intra_f"] > 0.5
    assert scores(read(output, nlp)) == pytest.approx(scores(nlp.pipe(read(corpus, nlp))), abs=0.01)
