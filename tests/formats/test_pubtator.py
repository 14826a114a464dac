import gzip

import pytest

from spacy_docrel import DocRelError, DocRelWarning, read, write
from spacy_docrel.document.mentions import find_mentions
from spacy_docrel.formats import Report

from ..helpers import triples

CLEAN = """\
1|t|Lithiuminduced harm
1|a|Eye and ear damage, then café pain.
1\t0\t7\tLithium\tChemical\tMESH:C1
1\t20\t38\tEye and ear damage\tDisease\tD1|D2\tEye damage|ear damage
1\t28\t38\tear damage\tDisease\tD2
1\t45\t54\tcafé pain\tDisease\t-1
1\tCID\tC1\tD1
1\tCID\tC1\tD2\tNovel
1\tBind\tC1\tC1

2|t|Only a title
2|a|

"""


def load(tmp_path, nlp, content, name="corpus.txt", **options):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read(path, nlp, **options))


def summary(docs):
    return [(doc.text, find_mentions(doc), triples(doc)) for doc in docs]


def test_keeps_composite_nested_and_misaligned_mentions(tmp_path, blank):
    first, second = load(tmp_path, blank, CLEAN)
    assert [(span.text, span.kb_id_) for span in first.spans["mentions"]] == [
        ("Lithium", "MESH:C1"),
        ("Eye and ear damage", "D1"),
        ("Eye and ear damage", "D2"),
        ("ear damage", "D2"),
        ("café pain", ""),
    ]
    assert [
        (r.label, r.tail.id, len(r.tail.mentions), r.is_cross_sentence) for r in first._.relations
    ] == [
        ("CID", "D1", 1, True),
        ("CID", "D2", 2, True),
        ("Bind", "C1", 1, False),
    ]
    assert second.text == "Only a title"


def test_comes_back_unchanged_through_a_spacy_file(tmp_path, blank):
    write(load(tmp_path, blank, CLEAN), tmp_path / "corpus.spacy")
    write(read(tmp_path / "corpus.spacy", blank), tmp_path / "out.pubtator")
    assert (tmp_path / "out.pubtator").read_text(encoding="utf-8") == CLEAN


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n\n", "\n").rstrip(),
        "## exported today\n\n" + CLEAN,
        CLEAN.replace("\tcafé", "\tcafe"),
        CLEAN.replace("\t-1", ""),
        CLEAN.replace("\tC1\tD1\n", "\tC1\tD1\t\t\n"),
        CLEAN.replace("1\t0\t7\tLithium\tChemical\tMESH:C1\n", "").replace(
            "1|a|", "1\t0\t7\tLithium\tChemical\tMESH:C1\n1|a|"
        ),
    ],
)
def test_files_as_users_save_them(tmp_path, blank, saved):
    assert summary(load(tmp_path, blank, saved)) == summary(load(tmp_path, blank, CLEAN))


def test_compressed_and_otherwise_encoded_files(tmp_path, blank):
    expected = summary(load(tmp_path, blank, CLEAN))
    assert summary(load(tmp_path, blank, gzip.compress(CLEAN.encode()), "c.txt.gz")) == expected
    assert summary(load(tmp_path, blank, CLEAN.encode("cp1252"), encoding="cp1252")) == expected
    with pytest.raises(DocRelError, match="corpus.txt.*--encoding"):
        load(tmp_path, blank, CLEAN.encode("cp1252"))
    with pytest.raises(DocRelError, match="c.txt.gz: cannot read"):
        load(tmp_path, blank, gzip.compress(CLEAN.encode())[:-20], "c.txt.gz")


@pytest.mark.parametrize(
    ("joined", "named", "expected"),
    [
        ("A,B", "A", ["A", "B"]),
        ("A|-1", "A", ["A"]),
        ("p|SUB|V|600|E", "X", ["p|SUB|V|600|E"]),
        ("c|DEL|1_2|,rs1", "rs1", ["c|DEL|1_2|", "rs1"]),
        ("A|B", "A|B", ["A|B"]),
    ],
)
def test_joined_ids(tmp_path, blank, joined, named, expected):
    content = f"1|t|x y\n1\t0\t1\tx\tT\t{joined}\n1\t2\t3\ty\tT\tX\n1\tR\t{named}\tX\n"
    (doc,) = load(tmp_path, blank, content)
    assert [span.kb_id_ for span in doc.spans["mentions"] if span.text == "x"] == expected


def test_repairs_and_unmentioned_entities_are_reported(tmp_path, blank):
    content = CLEAN.replace("45\t54", "46\t55").replace("C1\tD1", "C1\tD9")
    with pytest.warns(DocRelWarning, match=r"moved.*corpus.txt:6.*never mentioned.*corpus.txt:7"):
        doc, _ = load(tmp_path, blank, content)
    assert doc.ents[-1].text == "café pain"
    assert (doc._.relations[0].tail.id, doc._.relations[0].tail.mentions) == ("D9", ())
    report = Report()
    load(tmp_path, blank, CLEAN, report=report)
    assert report.describe_totals() == "2 documents, 4 mentions, 3 relations"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("t|Lithium", "t|A new title: sodium", r":3: the text at 0-7 is 'A new t'"),
        ("1\tBind\tC1\tC1", "1 Bind C1 C1", ":9: expected"),
        ("1\tBind", "7\tBind", ":9: this line is not under"),
        ("\tear damage\tDisease\tD2", "\tear damage", ":5: a mention has the columns"),
        ("2|a|", "2|a|\n2|a|", ":13: 2 has a second abstract"),
    ],
)
def test_errors_name_the_line(tmp_path, blank, old, new, message):
    with pytest.raises(DocRelError, match=message):
        load(tmp_path, blank, CLEAN.replace(old, new))


def test_a_stale_row_costs_only_itself(tmp_path, blank):
    with pytest.warns(DocRelWarning, match=r"Mentions skipped.*: 1 .*corpus.txt:6"):
        doc, _ = load(tmp_path, blank, CLEAN.replace("\tcafé pain\t", "\tgout\t"))
    assert (len(doc.spans["mentions"]), len(doc._.relations)) == (4, 3)


def test_a_mention_may_keep_the_letters_that_its_passage_lost(tmp_path, blank):
    (doc,) = load(tmp_path, blank, "1|t|a-ketoglutarate\n1\t0\t15\tα‑ketoglutarate\tChemical\tD1\n")
    assert [span.text for span in doc.ents] == ["a-ketoglutarate"]


def test_subject_rows_give_the_direction_and_are_written_back(tmp_path, blank):
    docs = load(tmp_path, blank, CLEAN.replace("1\tBind", "1\tC1\tD1\tSubject:D1\n1\tBind"))
    assert [(r.head.id, r.tail.id) for r in docs[0]._.relations[:2]] == [("D1", "C1"), ("C1", "D2")]
    write(docs, tmp_path / "out.pubtator")
    assert "1\tCID\tD1\tC1\n1\tD1\tC1\tSubject:D1\n" in (tmp_path / "out.pubtator").read_text(
        "utf-8"
    )
