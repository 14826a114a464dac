import re
import shutil
import subprocess
import sys

import networkx
import pytest

from ..helpers import DEMO, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = ROOT / "docs" / "tutorial.md"


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text(encoding="utf-8"))


def shown_outputs(page):
    return re.findall(r"(?m)^# (.*?)(?: \.\.\.)?\n```", page.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "python") and page != TUTORIAL],
    ids=lambda page: page.name,
)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in blocks(page, "python"):
        exec(example, names)
    assert any(doc._.relations for doc in names.get("docs") or [names["doc"]])
    printed = capsys.readouterr().out
    assert all(output in printed for output in shown_outputs(page))


def test_the_tutorial_goes_from_an_export_to_a_package_and_a_graph(shell, tmp_path, monkeypatch):
    shutil.copytree(DEMO.parent, tmp_path / "assets")
    # The package is installed beside the test, and nothing is downloaded.
    site = tmp_path / "site"
    site.mkdir()
    monkeypatch.syspath_prepend(site)
    for name, value in {"PIP_NO_INDEX": "1", "PIP_TARGET": site, "PYTHONPATH": site}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("SPACY_CONFIG_OVERRIDES", "--training.max_steps 100")
    shell("".join(blocks(TUTORIAL, "sh")))
    program = [sys.executable, "-c", *blocks(TUTORIAL, "python")]
    printed = subprocess.check_output(program, text=True)
    assert [output in printed for output in shown_outputs(TUTORIAL)] == [True]
    graph = networkx.read_graphml(tmp_path / "tutorial" / "side-effects.graphml")
    assert graph.number_of_edges() > 30


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.is_file()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w\- ]", "", own).replace(" ", "-") for own in headings]
