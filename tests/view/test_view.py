"""The page, in a real browser."""

import shutil
from dataclasses import replace

import pytest

from spacy_docrel import DocRelError, display, write
from spacy_docrel.view import page as view

from ..helpers import marked

TEXT = "😀 [Lithium|Drug] gave [tremor|Sign]. Later came [<b>thirst</b>|Sign] and [</script>|Sign]."


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs chromium on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser):
    page, problems = browser.new_page(offline=True), []
    page.on("pageerror", problems.append)
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda request: problems.append(request.url))

    def run(html):
        page.set_content(html)
        return page

    yield run
    assert not problems


@pytest.fixture
def predicted(blank):
    doc = marked(blank, TEXT, [(0, "causes", 2), (0, "causes", 1)])
    weak, strong = doc._.relations
    doc._.relations = [replace(weak, score=0.4), replace(strong, score=0.9, evidence=(doc[:5],))]
    return doc


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_the_keyboard_chooses_relations_and_documents(show, predicted, blank):
    page = show(display([predicted, blank("")]).html)
    assert texts(page, "#text") == [predicted.text]
    assert texts(page, "li") == [
        "0.90Lithium causes → tremor",
        "0.40Lithium causes → <b>thirst</b>",
    ]
    page.keyboard.press("ArrowDown")
    assert texts(page, "#text .head") + texts(page, "#text .tail") == ["Lithium", "tremor"]
    assert "".join(texts(page, "#text .evidence")) == "😀 Lithium gave tremor."
    assert page.locator(".edge.chosen").count() == 1
    page.keyboard.press("Escape")
    assert not texts(page, "#text .head")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowDown")
    assert texts(page, "#text") + texts(page, "#summary") == [
        "This document is empty.",
        "No relations",
    ]


def test_the_filter_and_the_comparison_with_gold(docrel, show, predicted, blank, tmp_path):
    write([predicted], "predicted.spacy")
    write([marked(blank, TEXT, [(0, "causes", 2), (0, "causes", 3)])], "gold.xml")
    docrel("view", "predicted.spacy", "--gold", "gold.xml", "-o", "page.html")
    page = show((tmp_path / "page.html").read_text("utf-8"))
    assert texts(page, ".verdict") == ["wrong", "correct", "missed"]
    page.locator("#threshold").fill("0.5")
    assert texts(page, "#summary") == ["0 correct, 1 wrong, 2 missed"]
    page.locator("li").last.click()
    assert texts(page, "#text .tail") == ["</script>"]


def test_a_protocol_is_drawn_step_by_step(show, blank):
    text = "Gently [spin|Action] it.\nWait.\nTo the [tube|Place], [add|Action] more."
    page = show(display(marked(blank, text, [(2, "after", 0), (2, "site", 1)])).html)
    assert texts(page, ".node text") == ["spin", "add", "tube"]
    assert texts(page, ".step") == ["1", "3"]


def test_a_notebook_shows_the_page_in_a_frame(show, predicted):
    frame = show(display(predicted)._repr_html_()).frame_locator("iframe")
    assert frame.locator("#summary:not(:empty)").inner_text() == "2 relations"


def test_no_documents(show):
    assert texts(show(display([]).html), "#text") == ["There are no documents."]


def test_too_many_documents_are_refused(blank, monkeypatch):
    monkeypatch.setattr(view, "MAX_DOCUMENTS", 2)
    with pytest.raises(DocRelError, match="--first"):
        display([blank("x")] * 3)
