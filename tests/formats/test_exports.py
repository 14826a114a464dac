"""The readers of other tools' exports."""

import gzip
import io
import json
import shutil
import tarfile
import zipfile

import pytest

from spacy_docrel import DocRelError, has_relations, to_records, write
from spacy_docrel.formats.files import source

from ..helpers import DEMO, FIXTURES, marked, texts, triples

EXPORTS = FIXTURES / "exports"


@pytest.fixture
def inception(tmp_path):
    pytest.importorskip("cassis")
    return shutil.copytree(EXPORTS / "inception", tmp_path / "inception")


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    return path


def test_pubtator3_with_byte_offsets_gaps_variants_and_nodes(load):
    (doc,) = load(EXPORTS / "pubtator3.json")
    assert doc.text == "β-Ombrafil and BRAF\nV600E gave ear and eye pain."
    assert triples(doc) == [
        ("Ombrafil", "Association", "V600E"),
        ("V600E", "Cause", "ear and eye pain"),
    ]
    assert (doc._.relations[0].tail.id, doc._.relations[0].score) == ("RS#:11;HGVS:p.V600E", 0.75)


def test_prodigy_joins_accepted_answers_and_finds_ends_by_token(load):
    heat, smad = load(EXPORTS / "prodigy.jsonl")
    assert triples(smad) == [("Id1", "No-rel", "Smad"), ("Smad", "Binds", "Id1")]
    assert triples(heat) == [("Heat shock", "Lifts", "Hsp1")]
    assert [span.label_ for span in heat.ents] == ["STRESS", "TOKEN"]


def test_label_studio(load):
    done, untouched = load(EXPORTS / "label-studio.json")
    assert triples(done) == [
        *(("Ada", "in", "Rome"), ("Ada", "likes", "Rome"), ("Ada", "met", "Bo")),
        *(("Bo", "met", "Ada"), ("Bo", "related", "Rome")),
    ]
    assert (untouched.text, has_relations(untouched)) == ("Nobody looked.", False)


def test_label_studio_gets_one_link_with_all_labels_of_a_pair(blank, tmp_path):
    doc = marked(blank, "[Ada|P] met [Bo|P]", [(0, "met", 1), (0, "likes", 1)])
    write([doc], tmp_path / "out.json", format="label-studio")
    (task,) = json.loads((tmp_path / "out.json").read_text())
    relations = [own for own in task["annotations"][0]["result"] if own["type"] == "relation"]
    assert [relation["labels"] for relation in relations] == [["met", "likes"]]


@pytest.mark.parametrize(
    ("name", "format", "old", "new"),
    [
        ("out.json", "label-studio", '"predictions"', '"annotations"'),
        ("out.jsonl", "prodigy", '"meta"', '"answer": "accept", "meta"'),
    ],
)
def test_a_prediction_that_a_person_accepted_is_gold(
    trained, load, tmp_path, name, format, old, new
):
    write(trained.pipe(load(DEMO / "dev.pubtator")), tmp_path / name, format=format)
    assert {row["score"] for row in to_records(load(edit(tmp_path / name, old, new)))} == {None}


def test_inception_as_xmi_and_as_json(load, inception, tmp_path):
    import cassis

    types = cassis.load_typesystem(inception / "TypeSystem.xml")
    cassis.load_cas_from_xmi(inception / "case.xmi", types).to_json(tmp_path / "case.json")
    for path in (inception, tmp_path / "case.json"):
        (doc,) = load(path)
        assert triples(doc) == [("Ombrafil", "causes", "pain")]
        assert [(span.label_, span.kb_id_) for span in doc.ents] == [
            ("Drug", "C1"),
            ("Symptom", ""),
        ]


def test_inception_lists_the_choices_where_it_cannot_tell(load, inception):
    edit(inception / "case.xmi", 'label="causes"', 'label="causes" remark="unsure"')
    with pytest.raises(DocRelError, match="--layer: Effect:label, Effect:remark"):
        load(inception)
    with pytest.raises(DocRelError, match="no layer Nope.*'Effect', 'NamedEntity'"):
        load(inception, layers=["Nope"])
    assert triples(*load(inception, layers=["Effect:remark"])) == [("Ombrafil", "unsure", "pain")]


def test_an_inception_project_gives_its_curated_documents(load, inception, tmp_path):
    with zipfile.ZipFile(tmp_path / "project.zip", "w") as project:
        project.writestr("exportedproject.json", "{}")
        project.writestr("source/case.txt", "Ombrafil gave pain.")
        project.write(
            shutil.make_archive(tmp_path / "a", "zip", inception), "annotation/case/me.zip"
        )
        edit(inception / "case.xmi", "causes", "curated")
        project.write(
            shutil.make_archive(tmp_path / "c", "zip", inception), "curation/case/all.zip"
        )
    assert [*map(triples, load(tmp_path / "project.zip"))] == [[("Ombrafil", "curated", "pain")]]


def cas(label, **features):
    """Return UIMA CAS JSON that declares its own types, but not DKPro's."""
    types = {
        "custom.Span": {"kind": "uima.cas.String", "args": "uima.cas.FSArray"},
        "custom.Link": {"role": "uima.cas.String", "target": "custom.Span"},
        "custom.Relation": {"Governor": "custom.Span", "Dependent": "custom.Span"},
    }
    types["custom.Relation"]["label"] = "uima.cas.StringArray"
    declared = {
        name: {"%NAME": name, "%SUPER_TYPE": "uima.tcas.Annotation"}
        | {key: {"%NAME": key, "%RANGE": kind} for key, kind in own.items()}
        for name, own in types.items()
    }
    declared["custom.Link"]["%SUPER_TYPE"] = "uima.cas.TOP"
    ada, bo = ({"@sofa": 1, "begin": start, "end": start + 3} for start in (0, 4))
    structures = [
        ("uima.cas.Sofa", {"sofaNum": 1, "sofaID": "_InitialView", "sofaString": "Ada Bob"}),
        ("custom.Span", ada | {"kind": "P"} | features),
        ("custom.Span", bo | {"kind": "P"}),
        ("custom.Relation", bo | {"@Governor": 2, "@Dependent": 3, "@label": 6}),
        ("de.tudarmstadt.segmentation.type.Token", bo | {"order": 0}),
        ("uima.cas.StringArray", {"%ELEMENTS": label}),
        ("custom.Link", {"role": "friend", "@target": 3}),
        ("uima.cas.FSArray", {"%ELEMENTS": [7]}),
    ]
    numbered = [{"%ID": n, "%TYPE": kind} | own for n, (kind, own) in enumerate(structures, 1)]
    views = {"_InitialView": {"%SOFA": 1, "%MEMBERS": [2, 3, 4, 5]}}
    return json.dumps({"%TYPES": declared, "%FEATURE_STRUCTURES": numbered, "%VIEWS": views})


def test_inception_with_slots_and_several_labels(load, inception, saved):
    (doc,) = load(saved("a.json", cas(["met", "likes"], **{"@args": 8})))
    assert [label for _, label, _ in triples(doc)] == ["friend", "likes", "met"]


@pytest.mark.parametrize(
    ("curation", "ann", "labels"),
    [
        ("CURATION_FINISHED", "FINISHED", ["CURATION_USER"]),
        ("CURATION_IN_PROGRESS", "FINISHED", ["ann123"]),
        ("CURATION_IN_PROGRESS", "IN_PROGRESS", None),
    ],
)
def test_only_finished_work_in_inception_is_gold(load, inception, saved, curation, ann, labels):
    states = [
        {"name": "d", "user": "ann", "state": ann},
        {"name": "d", "user": "bo", "state": "NEW"},
    ]
    project = {
        "source_documents": [{"name": "d", "state": curation}],
        "annotation_documents": states,
    }
    folder = saved("in/export/exportedproject.json", json.dumps(project)).parents[1]
    for name in ("curation/d/CURATION_USER", "annotation/d/ann123", "annotation/d/bo"):
        saved(f"in/export/{name}.json", cas([name.split("/")[-1]]))
    if labels:
        assert [label for doc in load(folder) for _, label, _ in triples(doc)] == labels
    else:
        with pytest.raises(DocRelError, match="no document of this project is marked as finished"):
            load(folder)


def test_label_studio_storage_has_an_annotation_in_each_file(load, blank, saved, tmp_path):
    doc = marked(blank, "[Ada|P] met [Bo|P]", [(0, "met", 1)])
    write([doc], tmp_path / "out.json", format="label-studio")
    (task,) = json.loads((tmp_path / "out.json").read_text())
    stored = json.dumps({"task": {"id": 1, "data": task["data"]}} | task["annotations"][0])
    assert triples(*load(saved("storage/12", stored).parent)) == triples(doc)
    with pytest.raises(DocRelError, match="only the path of this text"):
        load(saved("b.json", stored.replace("Ada met Bo", "/data/upload/1/a b.txt")))


def test_json_lines_and_compressed_folders(load, tmp_path):
    lines = '{"id": 5, "text": "One."}\n\n{"title": "Two", "abstract": "Three."}\n'
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "notes.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    for path in (tmp_path / "in", shutil.make_archive(tmp_path / "all", "gztar", tmp_path / "in")):
        docs = load(path)
        assert texts(docs) == {"5": "One.", "notes-3": "Two\nThree."}
        assert not any(map(has_relations, docs))


def test_a_json_file_may_be_one_indented_document(load, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"id": "a", "text": "One."}, indent=2))
    assert texts(load(tmp_path / "a.json")) == {"a": "One."}


BOMB = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '[{"text": "x", "label": [], "annotation_id": 1}]', "JSON-MIN"),
        ("a.json", '[{"data": {"text": "x"}},\n{"data": ', "a.json:2: this is not JSON"),
        ("a.jsonl", '{"text": "x"}\n{"text": 5}', "a.jsonl:2: cannot read this document"),
        ("a.jsonl", '{"text": "x"}\n{"story": "y"}', "a.jsonl:2: put the text under `text`"),
        ("a.jsonl", '{"text": "\\ud800"}', "a.jsonl:1: cannot read this document"),
        ("a.jsonl", '{"text": "x", "spans": [{"start": 0, "end": 5, "text": "y"}]}', "not 'y'"),
        ("a.xml", "<collection>\n<document><id>1</id>", "a.xml:2: cannot read this XML"),
        ("a.xml", "<html></html>", "--from"),
        ("a.tsv", "#FORMAT=WebAnno TSV 2", "not WebAnno TSV 3"),
        pytest.param("a.json", "[" * 10**5 + '{"data": {}}', "nested too deeply", id="deep"),
        ("a.zip", "not a zip", "cannot unpack"),
        ("a.xml", f'<!DOCTYPE a [<!ENTITY e0 "x">{BOMB}]><article>&e9;</article>', "amplification"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY e SYSTEM "b.txt">]><article>&e;</article>', "undefined"),
    ],
)
def test_bad_files_say_where_and_why(load, tmp_path, name, content, message):
    (tmp_path / "b.txt").write_text("not to be read")
    (tmp_path / name).write_text(content)
    with pytest.raises(DocRelError, match=message):
        load(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "format"), [("pubmed.xml", "bioc"), ("prodigy.jsonl", "label-studio")]
)
def test_a_mislabelled_file_is_not_taken_for_an_empty_one(load, name, format):
    with pytest.raises(DocRelError, match="in another format"):
        load(EXPORTS / name, format=format)


@pytest.mark.parametrize("name", ["out.xml", "out.bioc.json", "out.spacy", "out.pubtator"])
def test_no_documents_round_trip(load, tmp_path, name):
    write([], tmp_path / name)
    assert load(tmp_path / name) == []


@pytest.mark.parametrize("entry", ["../escaped.txt", "link"])
def test_an_archive_cannot_lead_outside(load, tmp_path, entry):
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        member = tarfile.TarInfo(entry)
        if entry == "link":
            member.type, member.linkname = tarfile.SYMTYPE, str(tmp_path)
        archive.addfile(member, io.BytesIO())
    with pytest.raises(DocRelError, match="is a link, or leads outside"):
        load(tmp_path / "a.tar")


def test_an_error_in_an_archive_names_the_archive(load, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("inner/b.pubtator", "1|t|x\nnonsense")
    with pytest.raises(DocRelError, match="a.zip/inner/b.pubtator:2"):
        load(tmp_path / "a.zip")


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl", "a.pubtator"])
def test_an_oversized_line_is_refused(load, tmp_path, monkeypatch, name):
    monkeypatch.setattr(source, "MAX_CHARACTERS", 100)
    (tmp_path / name).write_text("x" * 101)
    with pytest.raises(DocRelError, match="over 100 characters"):
        load(tmp_path / name)
