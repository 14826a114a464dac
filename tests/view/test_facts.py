"""A corpus's facts, as a page and as a table."""

import csv
import json
from pathlib import Path

import pytest

from spacy_docrel.graph import export

ROWS = [
    ("1234567", "Zinc", "causes", "pain", 0.5, "Zinc hurt."),
    ("1234567", "Zinc", "causes", "pain", 0.25, "Zinc hurt again."),
    ("b", "zinc", "causes", "pain", 0.75, "<b>So</b> it did."),
    ("b", "Zinc", "treats", "=cold", 0.9, "It helped."),
    ("c", "Iron", "causes", "pain", 0.3, "Iron hurt."),
]


@pytest.fixture
def table(docrel):
    def row(doc_id, head, label, tail, score, evidence):
        ends = {
            f"{side}_{key}": value
            for side, text, kind in [("head", head, "Drug"), ("tail", tail, "Sign")]
            for key, value in {"id": "", "text": text, "label": kind, "linked": False}.items()
        }
        return ends | {"doc_id": doc_id, "label": label, "score": score, "evidence": evidence}

    Path("in.jsonl").write_text("".join(json.dumps(row(*own)) + "\n" for own in ROWS))
    return "in.jsonl"


def test_the_table_has_a_row_for_each_fact_with_the_strongest_first(docrel, table):
    docrel("graph", table, "-o", "facts.csv")
    rows = csv.DictReader(Path("facts.csv").read_text().splitlines())
    assert [(r["tail_name"], r["documents"], r["strength"], r["doc_ids"]) for r in rows] == [
        ("pain", "2", "1.25", "b; 1234567"),
        ("'=cold", "1", "0.9", "b"),
        ("pain", "1", "0.3", "c"),
    ]


def test_the_page_gives_an_entitys_partners_with_their_sentences(docrel, table, show):
    docrel("graph", table, "-o", "facts.html")
    page = show(Path("facts.html").read_text("utf-8"))
    page.keyboard.type("zin")
    assert page.locator(".claim").all_text_contents() == [
        "Zinc causes → pain",
        "Zinc treats → =cold",
    ]
    assert page.locator("blockquote").first.text_content() == "0.75 <b>So</b> it did.b"
    assert page.locator("blockquote a").first.get_attribute("href").endswith("/1234567/")
    page.locator(".claim button", has_text="pain").click()
    assert page.locator(".claim").last.text_content() == "Iron causes → pain"
    page.go_back()
    page.wait_for_selector("#entity:has-text('Zinc')")


def test_evidence_past_neo4js_limit_goes_into_its_own_file(docrel, table, monkeypatch):
    monkeypatch.setattr(export, "_MAX_FIELD", 80)
    assert "more-evidence.jsonl: 2" in docrel("graph", table, "-o", "neo4j")
    edges = csv.DictReader(Path("neo4j/relationships.csv").read_text().splitlines())
    assert [len(json.loads(edge["evidence"])) for edge in edges] == [1, 1, 1]
    more = map(json.loads, Path("neo4j/more-evidence.jsonl").read_text().splitlines())
    assert [own["text"] for own in more] == ["Zinc hurt.", "Zinc hurt again."]
