import re

import pytest

from .helpers import ROOT

PAGES = [
    page
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
    if "```python" in page.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"(?s)```python\n(.*?)```", page.read_text(encoding="utf-8")):
        exec(example, names)
    assert any(doc._.relations for doc in names.get("docs") or [names["doc"]])
    printed = capsys.readouterr().out
    for output in re.findall(r"(?m)^# (.*?)(?: \.\.\.)?\n```", page.read_text(encoding="utf-8")):
        assert output in printed
