import pytest

from spacy_docrel import read
from spacy_docrel.formats import Report


@pytest.fixture
def report():
    return Report()


@pytest.fixture
def load(blank, report):
    return lambda path, **options: list(read(path, blank, report=report, **options))


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8", newline="")
        return tmp_path / name

    return save
