"""The page, in a real browser."""

from dataclasses import replace
from itertools import combinations

import pytest

from spacy_docrel import DocRelError, display, read, write
from spacy_docrel.document.reader import DocReader
from spacy_docrel.features.instances import make_instance
from spacy_docrel.features.schema import Schema
from spacy_docrel.features.targets import known_targets
from spacy_docrel.view import page as view

from ..helpers import marked, triples

TEXT = "😀 [Lithium|Drug] gave [tremor|Sign]. Later came [<b>thirst</b>|Sign] and [</script>|Sign]."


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
    page.keyboard.type("ee")
    assert texts(page, "[aria-selected=true] .verdict") == ["missed"]
    page.locator("#threshold").fill("0.5")
    assert texts(page, "#summary") == ["0 correct, 1 wrong, 2 missed"]
    page.locator("li").last.click()
    assert texts(page, "#text .tail") == ["</script>"]


def test_a_protocol_is_drawn_step_by_step(show, blank):
    text = "Gently [spin|Action] it.\nWait.\nTo the [tube|Place], [add|Action] more."
    page = show(display(marked(blank, text, [(2, "after", 0), (2, "site", 1)])).html)
    assert texts(page, ".node text") == ["spin", "add", "tube"]
    assert texts(page, ".step") == ["1", "3"]


def test_a_workflow_has_its_actions_in_order_and_strikes_out_the_forbidden(show, blank):
    text = "[Add|Action] 5 ml [<b>|Reagent].\nDo not [shake|Action].\n[Spin|Action] for 1 min."
    page = show(display(marked(blank, text, [(0, "Acts-on", 1), (3, "Acts-on", 0)])).html)
    assert texts(page, ".action text") == ["Add", "shake", "Spin"]
    tops = [own.bounding_box()["y"] for own in page.locator(".action").all()]
    assert tops == sorted(tops)
    assert texts(page, ".negated text") == ["shake"]
    assert {"5 ml <b>", "1 min"} <= {*texts(page, ".node text")}
    page.locator(".action").last.click()
    assert texts(page, "#text .head") == ["Spin"]
    page.locator("#as-workflow").uncheck()
    assert texts(page, ".edge text") == ["Acts-on", "Acts-on"]


def test_a_notebook_shows_the_page_in_a_frame(show, predicted):
    frame = show(display(predicted)._repr_html_()).frame_locator("iframe")
    assert frame.locator("#summary:not(:empty)").inner_text() == "2 relations"


def test_back_and_reload_restore_the_document_and_the_filters(show, predicted, blank):
    page = show(display([blank("First."), predicted]).html)
    page.keyboard.press("]")
    page.locator("#threshold").fill("0.5")
    page.reload()
    assert texts(page, "#summary") == ["1 of 2 relations"]
    assert page.locator("#threshold").input_value() == "0.5"
    page.go_back()
    page.wait_for_selector("#text:has-text('First.')")
    assert [page.locator(own).input_value() for own in ("#document", "#threshold")] == ["0", "0"]


def test_search_and_filters_choose_documents_and_relations(show, predicted, blank):
    linked = marked(blank, "[Café|Food] eased [pain|Sign].", [(0, "treats", 1)])
    (relation,) = linked._.relations
    linked._.relations = [replace(relation, tail=replace(relation.tail, id="D010146", linked=True))]
    page = show(display([predicted, linked]).html)
    for query, claims in [("cafe", 1), ("d010146", 1), ("lithium tremor", 1), ("later", 2)]:
        page.locator("#query").fill(query)
        assert (len(texts(page, "#document option")), len(texts(page, "li"))) == (1, claims)
    assert texts(page, ".found") == ["Later"]
    page.locator("#query").fill("")
    page.locator("#type").select_option("Food")
    assert page.locator("li a").get_attribute("href").endswith("ui=D010146")
    page.locator("#label").select_option("causes")
    assert texts(page, "#text") == ["No document matches."]


def test_the_evidence_comes_into_view_and_arrows_scroll_elsewhere(show, blank):
    doc = marked(blank, "Filler.\n" * 200 + "[Zinc|A] gave [pain|B].", [(0, "r", 1)])
    page = show(display(doc).html)
    page.locator("#reading").press("ArrowDown")
    assert not texts(page, "#text .head")
    page.locator("li").click()
    pane, head = (page.locator(own).bounding_box() for own in ("#reading", "#text .head"))
    assert pane["y"] < head["y"] < pane["y"] + pane["height"] - head["height"]


def test_the_graph_shows_every_label_apart_and_zooms(show, blank):
    pairs = [(head, f"label{head}{tail}", tail) for head in (0, 1) for tail in (2, 3)]
    page = show(display(marked(blank, "[one|A] [two|A] [three|B] [four|B]", pairs)).html)
    boxes = [label.bounding_box() for label in page.locator(".edge text").all()]
    for a, b in combinations(boxes, 2):
        assert abs(a["x"] - b["x"]) >= a["width"] or abs(a["y"] - b["y"]) >= 14
    widths = []
    for name in ("fit", "in", "fit"):
        page.locator(f"#zoom-{name}").click()
        widths.append(page.locator("#graph").bounding_box()["width"])
    assert widths[0] == widths[2] < widths[1]


def saved_review(page, blank):
    with page.expect_download() as download:
        page.locator("#save").click()
    return list(read(download.value.path(), blank, format="prodigy"))


def targets(doc):
    """Return what training would take from a review: 1, 0 or unknown, for `causes`."""
    reader = DocReader(grouping="mention")
    schema = Schema(["causes"], ["drug", "sign"], [("drug", "sign", None, None)])
    instance = make_instance(reader.content(doc), reader, schema)
    return [str(own) for own in known_targets(instance, reader.gold(doc), ["causes"])[:, 0]]


def test_a_review_survives_a_reload_and_is_read_for_training(show, predicted, blank):
    page = show(display([blank("Untouched."), predicted]).html)
    page.keyboard.press("n")
    assert texts(page, "#text .tail") == ["<b>thirst</b>"]
    page.keyboard.press("r")
    page.keyboard.press("a")
    page.reload()
    assert texts(page, ".verdict") == ["accepted", "rejected"]
    (doc,) = saved_review(page, blank)
    assert (triples(doc), doc._.relations[0].score) == ([("Lithium", "causes", "tremor")], None)
    assert targets(doc) == ["1.0", "0.0", "nan"]
    page.keyboard.press("d")
    assert targets(*saved_review(page, blank)) == ["1.0", "0.0", "0.0"]


def test_relations_are_relabelled_flipped_and_added(show, predicted, blank):
    page = show(display(predicted).html)
    page.keyboard.type("jl")
    page.keyboard.type("leads to\nf")
    page.locator("#adding summary").click()
    for name in ("tremor", "</script>"):
        page.locator("#text mark", has_text=name).click()
    page.keyboard.type("precedes\n")
    assert triples(*saved_review(page, blank)) == [
        ("<b>thirst</b>", "causes", "Lithium"),
        ("Lithium", "leads to", "tremor"),
        ("tremor", "precedes", "</script>"),
    ]


def test_no_documents(show):
    assert texts(show(display([]).html), "#text") == ["There are no documents."]


def test_too_many_documents_are_refused(blank, monkeypatch):
    monkeypatch.setattr(view, "MAX_DOCUMENTS", 2)
    with pytest.raises(DocRelError, match="--first"):
        display([blank("x")] * 3)
