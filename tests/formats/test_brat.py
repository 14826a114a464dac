import pytest

from spacy_docrel import DocRelError, has_relations, read, write
from spacy_docrel.document.reader import DocReader
from spacy_docrel.formats import Report

from ..helpers import triples

TEXT = "Mix 5ml\twater and salt.\nSpin it down.\n"
ANN = """\
T1\tAction 0 3\tMix
T2\tAmount 4 5\t5
T3\tReagent 5 13\tml\twater
T4\tReagent 18 22\tsalt
T5\tAction 24 28;32 36\tSpin down
T6\tReagent 29 31\tit
E1\tAction:T1 Acts-on:T3 Acts-on2:T4
E2\tAction:T5 Acts-on:E1
R1\tMeasure Arg1:T3 Arg2:T2
R2\tEnables Arg1:E1 Arg2:E2
#1\tAnnotatorNotes T2\ta note
A1\tOptional E2
N1\tReference T4 CHEBI:1\tsalt
*\tEquiv T4 T6
"""
TRIPLES = [
    ("Mix", "Acts-on", "ml\twater"),
    ("Mix", "Acts-on", "salt"),
    ("Mix", "Enables", "Spin it down"),
    ("Spin it down", "Acts-on", "Mix"),
    ("ml\twater", "Measure", "5"),
]


def load(tmp_path, nlp, text=TEXT, ann=ANN, report=None):
    (tmp_path / "p.txt").write_bytes(text.encode())
    (tmp_path / "p.ann").write_bytes(ann.encode())
    (doc,) = read(tmp_path, nlp, report=report or Report())
    return doc


def shifted(ann, first_line, second_line):
    lines = ann.splitlines(keepends=True)
    for number, line in enumerate(lines[:6]):
        name, middle, text = line.split("\t", 2)
        label, offsets = middle.split(" ", 1)
        by = first_line if number < 4 else second_line
        moved = ";".join(
            " ".join(str(int(n) + by) for n in part.split()) for part in offsets.split(";")
        )
        lines[number] = f"{name}\t{label} {moved}\t{text}"
    return "".join(lines)


def test_events_and_relations_link_triggers(tmp_path, blank):
    assert triples(load(tmp_path, blank)) == TRIPLES


def test_normalizations_and_equivalences_make_one_entity(tmp_path, blank):
    doc = load(tmp_path, blank)
    entities = DocReader().content(doc).entities("entity")
    assert [(g.id, g.mentions) for g in entities if g.linked] == [("CHEBI:1", ((18, 22), (29, 31)))]


@pytest.mark.parametrize(
    ("text", "ann"),
    [
        (TEXT.replace("\n", "\r\n"), ANN.replace("\n", "\r\n")),
        (TEXT.replace("\n", "\r\n"), shifted(ANN, 0, 1)),
        ("\ufeff" + TEXT, "\ufeff" + ANN),
        ("\ufeff" + TEXT.replace("\n", "\r\n"), shifted(ANN, 1, 2)),
        (TEXT, "".join(reversed(ANN.splitlines(keepends=True)))),
        (TEXT, ANN.replace("Arg1:T3 Arg2:T2", "Arg2:T2 Arg1:T3\t")),
    ],
)
def test_files_as_users_save_them(tmp_path, blank, text, ann):
    report = Report()
    doc = load(tmp_path, blank, text, ann, report)
    assert (doc.text, triples(doc)) == (TEXT, TRIPLES)
    assert list(report.notes) == ["Discontinuous mentions read as one span"]


def test_stray_lines_are_reported(tmp_path, blank):
    report = Report()
    assert triples(load(tmp_path, blank, ann="2 ml\n" + ANN, report=report)) == TRIPLES
    assert report.first_places["Lines skipped as not being annotations"].endswith("p.ann:1")


def test_comes_back_unchanged_through_a_spacy_file(tmp_path, blank):
    write([load(tmp_path, blank)], tmp_path / "p.spacy")
    write(read(tmp_path / "p.spacy", blank), tmp_path / "out")
    assert (tmp_path / "out" / "p.txt").read_text() == TEXT
    assert (tmp_path / "out" / "p.ann").read_text() == ANN


def test_changed_relations_replace_those_that_were_read(tmp_path, blank):
    doc = load(tmp_path, blank)
    spans = doc.spans["mentions"]
    doc._.relations = [doc._.relations[1], (spans[0], "Count", spans[1])]
    write([doc], tmp_path / "out")
    (again,) = read(tmp_path / "out", blank, report=Report())
    assert triples(again) == [("Mix", "Acts-on", "salt"), ("Mix", "Count", "5")]


@pytest.mark.parametrize(
    ("old", "new", "lost", "line"),
    [("Arg2:T2", "Arg2:T9", "Measure", 9), ("5\t5", "5\tseven", "Measure", 2)],
)
def test_a_stale_line_costs_only_itself(tmp_path, blank, old, new, lost, line):
    report = Report()
    doc = load(tmp_path, blank, ann=ANN.replace(old, new), report=report)
    assert triples(doc) == [own for own in TRIPLES if own[1] != lost]
    assert any(place.endswith(f"p.ann:{line}") for place in report.first_places.values())


def test_annotations_of_another_text_are_refused(tmp_path, blank):
    with pytest.raises(DocRelError, match="p.ann:1: the text at 0-3"):
        load(tmp_path, blank, text="Something else that is long enough to hold them.")


@pytest.mark.parametrize(
    ("line", "added", "removed"),
    [
        ("*\tOR T3 T4", [("ml\twater", "OR", "salt"), ("salt", "OR", "ml\twater")], []),
        ("A2\tNegation E2", [], [("Spin it down", "Acts-on", "Mix")]),
        ("M1\tPolarity T5 Negative", [], [("Spin it down", "Acts-on", "Mix")]),
        ("A2\tNegated E2 false", [], []),
    ],
)
def test_sets_and_negations_are_read_and_written_back(tmp_path, blank, line, added, removed):
    doc = load(tmp_path, blank, ann=f"{ANN}{line}\n")
    assert set(triples(doc)) == {*TRIPLES, *added} - {*removed}
    assert doc.spans["mentions"][2].kb_id_ == ""
    write([doc], tmp_path / "out")
    written = (tmp_path / "out" / "p.ann").read_text().splitlines()
    assert sorted(written) == sorted([*ANN.splitlines(), line])


def test_bionlp_has_its_annotations_in_two_files(tmp_path, blank):
    given, _, found = ANN.partition("T5")
    (tmp_path / "p.txt").write_text(TEXT)
    (tmp_path / "p.a1").write_text(given)
    assert not has_relations(*read(tmp_path, blank))
    (tmp_path / "p.a2").write_text(f"T5{found}")
    assert triples(*read(tmp_path, blank, report=Report())) == TRIPLES


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (" Arg2:T2", "", "p.ann:9: R1 should read like"),
        ("Action 0 3", "Action 0", "p.ann:1: a mention reads like"),
        ("T2\tAmount", "T1\tAmount", "p.ann:2: the ID T1 is used twice"),
    ],
)
def test_errors_name_the_line(tmp_path, blank, old, new, message):
    with pytest.raises(DocRelError, match=message):
        load(tmp_path, blank, ann=ANN.replace(old, new))
