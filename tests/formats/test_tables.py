"""Tables of documents, and the metadata that goes from them to the results."""

import csv
import datetime
import io
import tempfile
from pathlib import Path

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from spacy_docrel import (
    DocRelError,
    display,
    get_metadata,
    read,
    set_metadata,
    to_graph,
    to_records,
    write,
)
from spacy_docrel.formats import Report, table_writers

from ..helpers import marked, texts

ROWS = [
    ["PMID", "Article Title", "Abstract Note", "Year"],
    [7, '"Ombrafil" in rats', "It hurt; a lot,\ntwice.", 2019],
    [8, "Only a title", "[No abstract available]", None],
]
TEXTS = {"7": '"Ombrafil" in rats\nIt hurt; a lot,\ntwice.', "8": "Only a title"}


def separated(rows, **dialect):
    csv.writer(file := io.StringIO(), **dialect).writerows(rows)
    return file.getvalue()


def workbook(path, *sheets):
    book = openpyxl.Workbook(write_only=True)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|"])
@pytest.mark.parametrize("above", ["", "\ufeff", "sep=;\r\n", "My search, with a title\n\n,,,\n"])
def test_separators_marks_and_titles_change_nothing(load, saved, name, delimiter, above):
    docs = load(saved(name, above + separated([*ROWS[:2], [], ROWS[2]], delimiter=delimiter)))
    assert texts(docs) == TEXTS
    assert [*map(get_metadata, docs)] == [{"Year": "2019"}, {}]


@given(
    cells=st.lists(st.text('ab ,;|\t"\n', min_size=1).filter(str.strip), min_size=1, max_size=4),
    delimiter=st.sampled_from(",;|\t"),
)
def test_any_text_comes_back(blank, cells, delimiter):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a.csv")
        path.write_text(separated([["id", "text"], *enumerate(cells)], delimiter=delimiter))
        docs = read(path, blank, report=Report())
        assert [doc.text.strip() for doc in docs] == [cell.strip() for cell in cells]


def test_web_of_science_has_tabs_without_quotes_and_keywords_under_id(load, saved):
    rows = 'TI\tID\tAB\tUT\n"Ombrafil in rats\tPAIN\tIt hurt.\tWOS:1\t\n"A" b\tPAIN\tC.\tWOS:2\t\n'
    assert texts(load(saved("savedrecs.txt", rows))) == {
        "WOS:1": '"Ombrafil in rats\nIt hurt.',
        "WOS:2": '"A" b\nC.',
    }


def test_a_workbook_is_read_sheet_by_sheet(load, tmp_path, report):
    dated = [["id", "text", "day"], [9.0, "A_x000D_\nB", datetime.datetime(2020, 1, 2)]]
    docs = load(workbook(tmp_path / "a.xlsx", [["Notes"]], [["A search"], [], *ROWS], dated))
    assert texts(docs) == TEXTS | {"9": "A\nB"}
    assert get_metadata(docs[2]) == {"day": "2020-01-02"}
    assert report.notes["Sheets skipped, as they have no column of text"] == 1


def test_parquet_dicts_and_data_frames(load, tmp_path):
    rows = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
    parquet.write_table(pa.Table.from_pylist(rows), tmp_path / "a.parquet")
    frame = pytest.importorskip("pandas").DataFrame(rows)
    for table in (tmp_path / "a.parquet", rows, frame, frame.set_index("PMID")):
        docs = load(table)
        assert (texts(docs), [*map(get_metadata, docs)]) == (TEXTS, [{"Year": "2019"}, {}])


def test_columns_of_other_names_have_to_be_named(docrel, load, saved):
    path = saved("a.csv", "Case,Story,Outcome\nc1,It hurt.,It passed.\n")
    assert "--text-column" in docrel("convert", path, "-o", "out.spacy", status=1)
    options = "--text-column", "story", "--text-column", "Outcome", "--id-column", "Case"
    docrel("convert", path, "-o", "out.spacy", *options)
    assert texts(load("out.spacy")) == {"c1": "It hurt.\nIt passed."}
    with pytest.raises(DocRelError, match="a.csv:2: there is no 'No' for --id-column.*Case"):
        load(path, text_column="Story", id_column="No")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,It hurt, a lot\n", "a.csv:2: this row has 3 cells"),
        ("a.csv", 'id,text\n1,ok\n2,"It hurt\n3,ok\n', "a.csv:3: .* Close its quotes"),
        ("a.xlsx", "id,text", "a.xlsx: cannot read this as a workbook"),
        ("a.parquet", "id,text", "a.parquet: cannot read this as Parquet"),
        ("a.xls", "id,text", "Save it as .xlsx"),
    ],
)
def test_bad_tables_say_where_and_why(load, saved, name, content, message):
    with pytest.raises(DocRelError, match=message):
        load(saved(name, content))


@pytest.fixture
def described(blank):
    docs = [marked(blank, "[=Ada|A] met [Bo|B]", [(0, "met", 1)]) for _ in range(2)]
    set_metadata(docs[1], {"year": 2019, "label": "=mine"})
    return docs


def test_metadata_reaches_the_table_the_graph_and_the_page(described, tmp_path):
    write(described, tmp_path / "out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [(row["label"], row["year"], row["doc_label"]) for row in rows] == [
        ("met", "", ""),
        ("met", "2019", "'=mine"),
    ]
    assert to_records(described)[1]["year"] == "2019"
    ((*_, evidence),) = to_graph(described).edges(data="evidence")
    assert [own.get("year") for own in evidence] == [None, "2019"]
    assert '[["year","2019"],["label","=mine"]]' in display(described).html


def test_a_workbook_has_text_and_no_formulas_on_as_many_sheets_as_it_needs(
    described, tmp_path, monkeypatch
):
    monkeypatch.setattr(table_writers, "_SHEET_ROWS", 1)
    write(described, tmp_path / "out.xlsx")
    sheets = openpyxl.load_workbook(tmp_path / "out.xlsx").worksheets
    cells = [(own["C1"].value, own["C2"].value, own["C2"].data_type) for own in sheets]
    assert cells == [("head_text", "=Ada", "s")] * 2


def test_every_kind_of_table_gives_the_same_graph(described, docrel):
    graphs = set()
    for suffix in ("tsv", "csv", "jsonl", "xlsx", "parquet"):
        write(described, f"out.{suffix}")
        docrel("graph", f"out.{suffix}", "-o", "out.graphml")
        graphs.add(Path("out.graphml").read_text())
    assert len(graphs) == 1 and '"year": "2019"' in graphs.pop()


def test_extract_keeps_the_users_columns(docrel, saved):
    path = saved("a.csv", "pmid;abstract;site\n7;Lithium caused tremor.;Oslo\n")
    docrel("extract", "cdr", path, "-o", "out.parquet")
    (row,) = parquet.read_table("out.parquet").to_pylist()
    assert (row["doc_id"], row["tail_text"], row["site"]) == ("7", "tremor", "Oslo")
