import json

import pytest

from spacy_docrel import read, to_graph, write
from spacy_docrel.document.identifiers import bare_id
from spacy_docrel.formats import Report

from ..formats.test_docred import DOCUMENT
from ..helpers import CASES

OUTPUTS = [
    *((name, None) for name in ("out.spacy", "out.pubtator", "out.xml", "brat")),
    ("out.jsonl", "prodigy"),
    ("out.json", "label-studio"),
]


def through(docs, path, format, nlp):
    write(docs, path, format=format, report=Report())
    return list(read(path, nlp, report=Report()))


@pytest.mark.parametrize(
    "spellings",
    [
        ("D1", "MESH:D1", "MeSH:D1"),
        ("CVCL_0023", "CVCL:0023"),
        ("rs11", "RS#:11", "tmVar:p|SUB|V|6|E;HGVS:p.V6E;VariantGroup:3;RS#:11"),
        ("HGVS:p.V6E;CorrespondingGene:7", "tmVar:x;HGVS:p.V6E;VariantGroup:0;CorrespondingGene:7"),
    ],
)
def test_spellings_of_one_id(spellings):
    assert len(set(map(bare_id, spellings))) == 1


@pytest.mark.parametrize(("name", "format"), OUTPUTS)
def test_a_gene_is_not_the_species_with_its_number(blank, tmp_path, name, format):
    docs = list(read(CASES / "ids" / "gene-species.json", blank))
    for (doc,) in (docs, through(docs, tmp_path / name, format, blank)):
        assert [[m.text for m in r.tail.mentions] for r in doc._.relations] == [["FEM1B"]]


@pytest.mark.parametrize(
    ("name", "node"),
    [("icd-ids.pubtator", "disease:E11"), ("variants.pubtator", "variant:rs113488022")],
)
@pytest.mark.parametrize("table", [None, "out.tsv"])
def test_an_id_is_one_node_however_it_looks(docrel, blank, tmp_path, name, node, table):
    source = CASES / "ids" / name
    if table:
        docrel("convert", source, "-o", table)
    assert "2 nodes and 1 edge " in docrel("graph", table or source, "-o", "out.graphml")
    assert f'"{node}"' in (tmp_path / "out.graphml").read_text()


@pytest.mark.parametrize(("name", "format"), OUTPUTS)
def test_a_files_own_ids_hold_only_within_their_document(blank, tmp_path, name, format):
    other = json.loads(json.dumps(DOCUMENT).replace("Ada", "Bo").replace("Lind", "Ek"))
    (tmp_path / "in.json").write_text(json.dumps([DOCUMENT, other]))
    docs = list(read(tmp_path / "in.json", blank, report=Report()))
    assert (docs[0]._.relations[0].head.id, docs[0]._.relations[0].head.linked) == ("E0", False)
    nodes = to_graph(through(docs, tmp_path / name, format, blank)).nodes
    assert len(nodes) == 3 and "loc:malmö" in nodes
