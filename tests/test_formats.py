import csv
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_docrel import DocRelError, read, write
from spacy_docrel.annotation import Link, Mention, group_of_one
from spacy_docrel.formats import Report
from spacy_docrel.formats.record import Record, to_doc
from spacy_docrel.storage import load_links

from .helpers import DEMO, marked


@st.composite
def records(draw):
    text = draw(st.text("ab é😀中.\t|#\n", min_size=1, max_size=30))
    solid = [position for position, character in enumerate(text) if not character.isspace()]
    ends = st.lists(st.sampled_from(solid), min_size=2, max_size=2) if solid else st.nothing()
    places = draw(
        st.sets(ends.map(lambda pair: (min(pair), max(pair) + 1)), max_size=5 * bool(solid))
    )
    mentions = [Mention(*place, "Thing", id=f"T{n}") for n, place in enumerate(sorted(places), 1)]
    groups = (
        st.sampled_from([group_of_one(mention) for mention in mentions])
        if mentions
        else st.nothing()
    )
    links = draw(
        st.lists(st.tuples(groups, st.sampled_from("RS"), groups), max_size=4 * bool(mentions))
    )
    return Record("doc", text, mentions, [Link(*link) for link in links])


def content(doc):
    links = sorted((link.head.mentions, link.label, link.tail.mentions) for link in load_links(doc))
    spans = sorted((span.start_char, span.end_char) for span in doc.spans.get("mentions", ()))
    return doc.text.split(), spans, links


@pytest.mark.parametrize("name", ["out.pubtator", "out.pubtator.gz", "out.spacy", "brat"])
@given(record=records())
def test_round_trip(blank, name, record):
    doc = to_doc(record, blank)
    assert content(doc)[1] == [mention[:2] for mention in record.mentions]
    with tempfile.TemporaryDirectory() as folder:
        write([doc], Path(folder, name), report=Report())
        (again,) = read(Path(folder, name), blank, report=Report())
    assert content(again) == content(doc)


def test_relations_between_concepts_survive_brat(tmp_path, blank):
    def concepts(path):
        return [
            [(r.head.id, r.label, r.tail.id) for r in doc._.relations] for doc in read(path, blank)
        ]

    write(read(DEMO / "train.pubtator", blank), tmp_path / "brat")
    write(read(tmp_path / "brat", blank), tmp_path / "back.pubtator")
    assert concepts(tmp_path / "back.pubtator") == concepts(DEMO / "train.pubtator")


@pytest.mark.parametrize(("name", "delimiter"), [("out.tsv", "\t"), ("out.csv", ",")])
def test_tables_have_one_row_a_relation_and_no_formulas(tmp_path, blank, name, delimiter):
    write([marked(blank, '[=SUM(1)|A] then ["b,\nc"|B]', [(0, "r", 1)])], tmp_path / name)
    with (tmp_path / name).open(newline="") as file:
        (row,) = csv.DictReader(file, delimiter=delimiter)
    assert (
        " ".join(row)
        == "doc_id head_id head_text head_label label tail_id tail_text tail_label score evidence"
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
