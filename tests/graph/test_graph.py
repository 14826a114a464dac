import csv
import json

import networkx
import pytest

from spacy_docrel import read, to_graph, write

from ..helpers import DEMO, marked


@pytest.fixture
def docs(blank):
    return [
        marked(blank, "[Lithium|Drug|MESH:D1] gave [=tremor|Sign]. Odd\x01.", [(0, "causes", 1)]),
        marked(
            blank,
            "Yes. [Li|Drug|D1] gave [=Tremor|Sign] in [rats|Species|D1].",
            [(0, "causes", 1), (0, "in", 2)],
        ),
        marked(blank, "[=tremor|Sign] with [Lithium|Drug|D1]", [(0, "causes", 1)]),
    ]


def test_entities_merge_by_type_and_id_or_else_by_name(docs):
    graph = to_graph(docs)
    assert dict(graph.nodes(data="documents")) == {"drug:D1": 3, "sign:=tremor": 3, "species:D1": 1}
    assert graph.nodes["drug:D1"]["name"] == "Lithium"
    edge = graph["drug:D1"]["sign:=tremor"]["causes"]
    assert edge["documents"] == 2
    assert [(own["doc_id"], own["text"]) for own in edge["evidence"]] == [
        ("1", "Lithium gave =tremor."),
        ("2", "Li gave =Tremor in rats."),
    ]
    assert (
        to_graph(docs, symmetric=["causes"])["drug:D1"]["sign:=tremor"]["causes"]["documents"] == 3
    )


def test_graphml_and_neo4j_hold_the_same_graph(docrel, docs, tmp_path):
    write(docs, "in.spacy")
    for output in ("out.graphml", "neo4j"):
        assert "3 nodes and 3 edges" in docrel("graph", "in.spacy", "-o", output)
    graph = networkx.read_graphml("out.graphml", force_multigraph=True)
    nodes, edges = (
        list(csv.DictReader((tmp_path / "neo4j" / name).read_text().splitlines()))
        for name in ("nodes.csv", "relationships.csv")
    )
    assert [(node["id:ID"], node["name"]) for node in nodes][1] == ("sign:=tremor", "'=tremor")
    assert [(e[":START_ID"], e[":END_ID"], json.loads(e["evidence"])) for e in edges] == [
        (head, tail, json.loads(evidence)) for head, tail, evidence in graph.edges(data="evidence")
    ]


@pytest.mark.parametrize("name", ["in.tsv", "in.csv", "in.jsonl", "in.xml"])
def test_neither_the_format_nor_the_order_changes_the_graph(docrel, trained, tmp_path, name):
    docs = list(trained.pipe(read(DEMO / "train.pubtator", trained)))
    write(docs, "in.spacy")
    write(docs[::-1], name)
    docrel("graph", "in.spacy", "-o", "a.graphml", "--threshold", 0.6)
    docrel("graph", name, "-o", "b.graphml", "--threshold", 0.6)
    assert (tmp_path / "a.graphml").read_text() == (tmp_path / "b.graphml").read_text()
    assert min(score for *_, score in networkx.read_graphml("a.graphml").edges(data="score")) >= 0.6
