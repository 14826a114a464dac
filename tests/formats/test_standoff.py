"""The readers of formats that name spans and link them."""

import json

import pyarrow as pa
import pytest
from pyarrow import parquet
from spacy.tokens import DocBin

from spacy_docrel import DocRelError, get_doc_id, has_relations
from spacy_docrel.formats.standoff import STALE_RELATIONS

from ..helpers import marked, triples

TEXT = "Ombrafil gave bad pain ."
DOCCANO = {
    "text": TEXT,
    "entities": [
        {"id": 5, "label": "Drug", "start_offset": 0, "end_offset": 8},
        {"id": 6, "label": "Effect", "start_offset": 13, "end_offset": 22},
    ],
    "relations": [{"from_id": 5, "to_id": 6, "type": "causes"}],
}
UBIAI = {
    "document": TEXT,
    "tokens": [
        {"text": "Ombrafil", "start": 0, "end": 7, "token_start": 0, "entityLabel": "Drug"},
        {"text": "bad pain", "start": 14, "end": 22, "token_start": 2, "entityLabel": "Effect"},
    ],
    "relations": [{"head": 0, "child": 2, "relationLabel": "causes"}],
}
TRACK = {
    "denotations": [
        {"id": "T1", "span": {"begin": 0, "end": 8}, "obj": "Drug"},
        {"id": "T2", "span": {"begin": 14, "end": 17}, "obj": "_FRAGMENT"},
        {"id": "T3", "span": {"begin": 18, "end": 22}, "obj": "Effect"},
    ],
    "relations": [
        {"id": "R1", "subj": "T3", "pred": "_lexicallyChainedTo", "obj": "T2"},
        {"id": "R2", "subj": "T1", "pred": "causes", "obj": "T3"},
        {"id": "R3", "subj": "T1", "pred": "treats", "obj": "T3"},
    ],
    "modifications": [{"pred": "Negation", "obj": "R3"}],
}
DYGIE = {
    "doc_key": "a",
    "sentences": [["So", "."], TEXT.split()],
    "ner": [[], [[2, 2, "Drug"], [4, 5, "Effect"]]],
    "relations": [[], [[2, 2, 4, 5, "causes"]]],
}
SPERT = {
    "tokens": TEXT.split(),
    "entities": [{"type": "Drug", "start": 0, "end": 1}, {"type": "Effect", "start": 2, "end": 4}],
    "relations": [{"type": "causes", "head": 0, "tail": 1}],
}
BIGBIO = {
    "id": "0",
    "document_id": "77",
    "passages": [
        {"text": ["Ombrafil"], "offsets": [[0, 8]]},
        {"text": [TEXT[9:]], "offsets": [[9, 24]]},
    ],
    "entities": [
        {
            **{"id": "a", "type": "Drug", "text": ["Ombrafil"], "offsets": [[0, 8]]},
            "normalized": [{"db_name": "MESH", "db_id": "D1"}],
        },
        {"id": "b", "type": "Effect", "text": ["bad", "pain"], "offsets": [[14, 17], [18, 22]]},
    ],
    "relations": [{"type": "causes", "arg1_id": "a", "arg2_id": "b"}],
}
PUBANNOTATION = [{"text": TEXT} | TRACK, {"text": TEXT, "tracks": [TRACK]}]
WEBANNO = """\
#FORMAT=WebAnno TSV 3.3
#T_SP=webanno.custom.Thing|identifier|kind
#T_SP=webanno.custom.Event|ROLE_webanno.custom.Event:args_webanno.custom.L|webanno.custom.Thing
#T_RL=webanno.custom.Link|label|BT_webanno.custom.Thing


#Text=😀 Ombrafil
1-1\t0-2\t😀\t_\t_\t_\t_\t_\t_\t
1-2\t3-11\tOmbrafil\tC1\tDrug\t_\t_\t_\t_\t

#Text=gave bad pains
2-1\t13-17\tgave\t_\t_\tBy;Of\t1-2;2-3.1[2]\t_\t_\t
2-2\t18-21\tbad\t*[1]\tSide\\_effect[1]\t_\t_\tcauses|precedes\t1-2[0_1]|1-2[0_1]\t
2-3\t22-27\tpains\t*[1]\tSide\\_effect[1]\t_\t_\t_\t_\t
2-3.1\t22-26\tpain\t*[1]|*[2]\tSide\\_effect[1]|Sign[2]\t_\t_\t_\t_\t
"""


@pytest.mark.parametrize("document", [DOCCANO, UBIAI, *PUBANNOTATION, DYGIE, SPERT, BIGBIO])
@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.txt"])
def test_each_format_is_recognised_and_read(load, saved, document, name):
    content = json.dumps(document) if name == "a.jsonl" else json.dumps([document], indent=1)
    (doc,) = load(saved(name, content))
    assert triples(doc) == [("Ombrafil", "causes", "bad pain")]
    assert [span.label_ for span in doc.ents] == ["Drug", "Effect"]


def test_bigbio_as_parquet_has_its_ids(load, tmp_path):
    parquet.write_table(pa.Table.from_pylist([BIGBIO]), tmp_path / "a.parquet")
    (doc,) = load(tmp_path / "a.parquet")
    assert (get_doc_id(doc), doc.ents[0].kb_id_, len(triples(doc))) == ("77", "MESH:D1", 1)


def test_a_stale_row_costs_only_itself(load, saved, report):
    stale = {"id": 7, "label": "Effect", "start_offset": 90, "end_offset": 95}
    document = DOCCANO | {
        "entities": [*DOCCANO["entities"], stale],
        "relations": [*DOCCANO["relations"], {"from_id": 5, "to_id": 7, "type": "causes"}],
    }
    assert len(triples(*load(saved("a.jsonl", json.dumps(document))))) == 1
    assert report.notes[STALE_RELATIONS] == 1
    with pytest.raises(DocRelError, match="a.jsonl:1: there is no text at"):
        load(saved("a.jsonl", json.dumps(document | {"text": "Other."})))


@pytest.mark.parametrize("start", [2, 3])
def test_doccano_spans_alone_however_an_emoji_counts(load, saved, start):
    task = {"text": "😀 Ombrafil works", "label": [[start, start + 8, "Drug"]]}
    (doc,) = load(saved("a.jsonl", json.dumps(task)))
    assert (doc.ents[0].text, has_relations(doc)) == ("Ombrafil", False)


def test_dygie_events_and_clusters(load, saved):
    more = {"events": [[], [[[3, "Cause"], [2, 2, "Agent"]]]], "clusters": [[[2, 2], [0, 0]]]}
    (doc,) = load(saved("a.jsonl", json.dumps(DYGIE | more)))
    assert ("gave", "Agent", "Ombrafil") in triples(doc)
    assert doc.ents[0].kb_id_ == "local:C0"


def test_webanno_with_stacked_spans_parts_of_tokens_and_slots(load, saved):
    (doc,) = load(saved("a.tsv", WEBANNO))
    assert doc.text == "😀 Ombrafil \ngave bad pains"
    assert triples(doc) == [
        *(("Ombrafil", "causes", "bad pains"), ("Ombrafil", "precedes", "bad pains")),
        *(("gave", "By", "Ombrafil"), ("gave", "Of", "pain")),
    ]
    assert {(span.label_, span.kb_id_) for span in doc.spans["mentions"]} == {
        *(("Drug", "C1"), ("Side_effect", ""), ("Sign", ""), ("Event", ""))
    }


@pytest.mark.parametrize(("yes", "no", "score"), [(1.0, 0.0, None), (0.75, 0.25, 0.75)])
def test_the_docs_of_the_rel_component_tutorial(load, blank, tmp_path, yes, no, score):
    doc = marked(blank, "[Ombrafil|Drug] gave [pain|Effect]")
    doc.user_data["._.", "rel", None, None] = {(0, 2): {"causes": yes}, (2, 0): {"causes": no}}
    DocBin(docs=[doc], store_user_data=True).to_disk(tmp_path / "a.spacy")
    (doc,) = load(tmp_path / "a.spacy")
    assert (triples(doc), doc._.relations[0].score) == ([("Ombrafil", "causes", "pain")], score)


def test_a_bioc_annotation_with_several_locations(load, saved):
    annotation = {
        **{"id": "1", "infons": {"type": "Effect"}, "text": "ear ... pain"},
        "locations": [{"offset": 0, "length": 3}, {"offset": 12, "length": 4}],
    }
    passage = {"offset": 0, "text": "ear and eye pain", "annotations": [annotation]}
    (doc,) = load(saved("a.json", json.dumps({"id": "1", "passages": [passage]})))
    assert [span.text for span in doc.ents] == ["ear and eye pain"]
