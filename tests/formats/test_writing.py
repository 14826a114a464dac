import csv
import json
import tempfile
import zlib
from pathlib import Path

import pytest
import spacy
import srsly
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span

from spacy_docrel import DocRelError, read, to_records, write
from spacy_docrel.document.annotation import Mention, Relation, entity_of
from spacy_docrel.document.storage import load_relations
from spacy_docrel.formats import Report
from spacy_docrel.formats.record import Record, to_doc

from ..helpers import DEMO, marked


@st.composite
def records(draw):
    text = draw(st.text("ab é😀中.\t|#\n", min_size=1, max_size=30))
    solid = [position for position, character in enumerate(text) if not character.isspace()]
    ends = st.lists(st.sampled_from(solid), min_size=2, max_size=2) if solid else st.nothing()
    places = draw(
        st.sets(ends.map(lambda pair: (min(pair), max(pair) + 1)), max_size=5 * bool(solid))
    )
    mentions = [Mention(*place, "Thing", id=f"T{n}") for n, place in enumerate(sorted(places), 1)]
    entities = (
        st.sampled_from([entity_of(mention) for mention in mentions]) if mentions else st.nothing()
    )
    triples = st.tuples(entities, st.sampled_from("RS"), entities)
    relations = draw(st.lists(triples, max_size=4 * bool(mentions)))
    return Record("doc", text, mentions, [Relation(*relation) for relation in relations])


def content(doc):
    relations = sorted(
        (relation.head.mentions, relation.label, relation.tail.mentions)
        for relation in load_relations(doc)
    )
    spans = sorted((span.start_char, span.end_char) for span in doc.spans.get("mentions", doc.ents))
    return doc.text.split(), spans, relations


OUTPUTS = [
    *((name, None) for name in ("out.pubtator.gz", "out.spacy", "out.spacy.gz", "brat", "out.xml")),
    ("out.bioc.json", None),
    ("out.jsonl", "prodigy"),
    ("out.json", "label-studio"),
]


@pytest.mark.parametrize(("name", "format"), OUTPUTS)
@given(record=records())
def test_round_trip(blank, name, format, record):
    doc = to_doc(record, blank)
    assert content(doc)[1] == [mention[:2] for mention in record.mentions]
    with tempfile.TemporaryDirectory() as folder:
        write([doc], Path(folder, name), format=format, report=Report())
        (again,) = read(Path(folder, name), blank, report=Report())
    assert content(again) == content(doc)


@pytest.mark.parametrize(("name", "format"), OUTPUTS)
def test_relations_between_concepts_survive_every_format(tmp_path, blank, name, format):
    def concepts(path):
        docs = read(path, blank)
        return sorted(
            (r["doc_id"], r["head_id"], r["label"], r["tail_id"]) for r in to_records(docs)
        )

    write(read(DEMO / "train.pubtator", blank), tmp_path / name, format=format)
    write(read(tmp_path / name, blank), tmp_path / "back.pubtator")
    assert concepts(tmp_path / "back.pubtator") == concepts(DEMO / "train.pubtator")


@pytest.mark.parametrize(("name", "format"), OUTPUTS[-4:])
def test_predictions_keep_their_scores_and_evidence(tmp_path, trained, name, format):
    docs = list(trained.pipe(read(DEMO / "dev.pubtator", trained)))
    write(docs, tmp_path / name, format=format)
    rows = to_records(read(tmp_path / name, trained))
    assert rows == [
        row | {"score": pytest.approx(row["score"], abs=1e-4)} for row in to_records(docs)
    ]
    assert rows[0]["evidence"]


@pytest.mark.parametrize(("name", "format"), [own for own in OUTPUTS if own[0][-2:] != "gz"][2:])
def test_files_saved_on_windows_or_in_another_encoding(tmp_path, blank, name, format):
    doc, path = marked(blank, "[Café|A] and\n[thé|B]", [(0, "r", 1)]), tmp_path / name
    write([doc], path, format=format)
    saved = path.read_text("utf-8").replace("\\u00e9", "é").replace("\n", "\r\n")
    path.write_bytes(saved.encode("utf-8-sig"))
    assert [content(own) for own in read(path, blank)] == [content(doc)]
    path.write_bytes(saved.encode("cp1252"))
    with pytest.raises(DocRelError, match=f"{name}.*--encoding"):
        list(read(path, blank))
    assert [content(own) for own in read(path, blank, encoding="cp1252")] == [content(doc)]


def test_a_spacy_file_holds_what_spacys_own_writer_puts_there(tmp_path):
    nlp = spacy.blank("en")
    tagged = Doc(
        nlp.vocab,
        ["It", "ran"],
        tags=["P", "V"],
        lemmas=["it", "run"],
        heads=[1, 1],
        deps=["subj", "ROOT"],
        morphs=["Case=Nom", ""],
    )
    tagged.cats["topic"], tagged.spans["own"] = (
        0.5,
        [Span(tagged, 0, 2, "S", kb_id="Q", span_id="i")],
    )
    docs = [tagged, nlp(""), *read(DEMO / "dev.pubtator", nlp)]
    write(docs, tmp_path / "out.spacy")
    ours, theirs = (
        srsly.msgpack_loads(zlib.decompress(saved))
        for saved in (
            (tmp_path / "out.spacy").read_bytes(),
            DocBin(docs=docs, store_user_data=True).to_bytes(),
        )
    )
    assert set(ours.pop("strings")) >= set(theirs.pop("strings"))
    assert ours == theirs


def test_records_go_straight_into_pandas_and_json_lines(tmp_path, blank):
    docs = [marked(blank, "[=Ada|A] met [Bo|B]", [(0, "met", 1)])]
    write(docs, tmp_path / "out.jsonl")
    frame = pytest.importorskip("pandas").DataFrame(to_records(docs))
    assert frame[["head_text", "tail_mentions"]].values.tolist() == [["=Ada", [[9, 11]]]]
    assert [json.loads((tmp_path / "out.jsonl").read_text())] == to_records(docs)


@pytest.mark.parametrize(("name", "delimiter"), [("out.tsv", "\t"), ("out.csv", ",")])
def test_tables_have_one_row_a_relation_and_no_formulas(tmp_path, blank, name, delimiter):
    write([marked(blank, '[=SUM(1)|A] then ["b,\nc"|B]', [(0, "r", 1)])], tmp_path / name)
    with (tmp_path / name).open(newline="") as file:
        (row,) = csv.DictReader(file, delimiter=delimiter)
    assert (
        " ".join(row)
        == "doc_id head_id head_text head_label label tail_id tail_text tail_label score evidence"
        " head_linked tail_linked"
    )
    assert (row["doc_id"], row["head_text"], row["tail_text"]) == ("1", "'=SUM(1)", '"b, c"')


def test_a_failed_write_leaves_the_old_file(tmp_path, blank):
    def docs():
        yield blank("fine")
        raise KeyboardInterrupt

    (tmp_path / "out.tsv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write(docs(), tmp_path / "out.tsv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_brat_files_stay_inside_their_folder_and_overwrite_nothing(tmp_path, blank):
    docs = [to_doc(Record(name, "text"), blank) for name in ("../up", "same", "Same")]
    write(docs, tmp_path / "out", report=Report())
    assert sorted(path.stem for path in tmp_path.rglob("*.ann")) == ["Same-2", "_._up", "same"]
    with pytest.raises(DocRelError, match="folder exists"):
        write(docs, tmp_path / "out")


def test_a_damaged_spacy_file(tmp_path, blank):
    (tmp_path / "bad.spacy").write_bytes(b"not a DocBin")
    with pytest.raises(DocRelError, match="bad.spacy"):
        list(read(tmp_path / "bad.spacy", blank))
