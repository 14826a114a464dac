import importlib
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
import torch
from hypothesis import settings
from typer.testing import CliRunner

from spacy_docrel.cli import main
from spacy_docrel.document.description import DEFAULT_MODEL

from .helpers import DEMO, SMALL_GRAPH, train

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
# The test models are too small to gain from threads.
torch.set_num_threads(1)
os.environ["OMP_NUM_THREADS"] = "1"


@pytest.fixture(scope="session")
def blank():
    return spacy.blank("en")


@pytest.fixture(scope="session")
def trained():
    """A pipeline that has learned the demo's training set. Tests must not change it."""
    nlp = spacy.blank("en")
    nlp.add_pipe("doc_relation", config={"model": SMALL_GRAPH})
    return train(nlp, DEMO / "train.pubtator", epochs=30)


@pytest.fixture(scope="session")
def model_dir(trained, tmp_path_factory):
    path = tmp_path_factory.mktemp("model")
    trained.to_disk(path)
    return path


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("DOCREL_DATA"):
        pytest.skip("needs the public corpora: set DOCREL_DATA to their folder")
    return Path(os.environ["DOCREL_DATA"]).resolve()


@pytest.fixture(scope="session")
def hub():
    transformers = pytest.importorskip("transformers", reason="needs the transformers extra")
    try:
        transformers.AutoConfig.from_pretrained(DEFAULT_MODEL)
    except OSError:
        pytest.skip("needs the Hugging Face hub")


@pytest.fixture
def docrel(monkeypatch, capsys, tmp_path):
    """Run the command in a scratch folder. Return what it printed, or, with status 1, its error."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["docrel", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        printed = "".join(capsys.readouterr())
        # Python prints a message that is given in place of a status, and exits with 1.
        code = stop.value.code
        code, printed = (1, code) if isinstance(code, str) else (code, printed)
        assert code == status, printed
        return printed

    return run


@pytest.fixture
def shell(docrel):
    """Run the commands of a manual page. Python takes seconds to start, so most run in this one."""

    def run(commands):
        for command in re.split(" && |\n", commands.strip()):
            program, *arguments = shlex.split(command)
            if program == "docrel":
                docrel(*arguments)
            elif program == "spacy":
                result = CliRunner().invoke(spacy.cli.app, arguments)
                assert result.exit_code == 0, result.output
            else:
                subprocess.run(
                    f"{shlex.quote(sys.executable)} -m {command}", shell=True, check=True
                )
                importlib.invalidate_caches()

    return run


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """A random BERT that reads single letters, made here so that the tests run offline."""
    transformers = pytest.importorskip("transformers", reason="needs the transformers extra")
    path = tmp_path_factory.mktemp("bert")
    letters = "abcdefghijklmnopqrstuvwxyz"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    (path / "vocab.txt").write_text("\n".join(pieces))
    transformers.BertTokenizerFast.from_pretrained(path, model_max_length=128).save_pretrained(path)
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=128,
        hidden_dropout_prob=0,
        attention_probs_dropout_prob=0,
    )
    # In half precision, as many models on the hub are.
    transformers.BertModel(config).half().save_pretrained(path)
    return str(path)
