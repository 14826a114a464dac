import re
import shutil

import pytest

from .helpers import DEMO, ROOT

PAGES = [
    page
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
    if "```python" in page.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, model_dir, tmp_path, monkeypatch):
    shutil.copytree(model_dir, tmp_path / "training" / "model-best")
    shutil.copytree(DEMO, tmp_path / "assets" / "demo")
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"(?s)```python\n(.*?)```", page.read_text(encoding="utf-8")):
        exec(example, names)
    assert any(doc._.relations for doc in names.get("docs") or [names["doc"]])
