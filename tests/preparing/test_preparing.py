"""`convert`'s edits, `check` and `init`."""

import re
from dataclasses import replace

import pytest
import spacy
import srsly
from hypothesis import given
from hypothesis import strategies as st
from spacy.cli import app as spacy_app
from spacy.cli.train import train
from spacy.util import load_config, load_model_from_config
from typer.testing import CliRunner

from spacy_docrel import read, to_records, write
from spacy_docrel.formats import Report
from spacy_docrel.formats.record import from_doc
from spacy_docrel.preparing import starts
from spacy_docrel.preparing.editing import choose_dev, text_key
from spacy_docrel.preparing.plan import make_plan
from spacy_docrel.preparing.schedule import until_dev_stalls

from ..helpers import DEMO, FIXTURES, examples_of, marked

TRAIN = DEMO / "train.pubtator"
PRODIGY = FIXTURES / "exports" / "prodigy.jsonl"
STEPS = "[Spin|Action] the [tube|Place].\nThen wait.\n[Mix|Action] it well."
NEWS = "[Ann Smith|Person] has worked for [Acme|Company] since the spring of last year."
GERMAN = "[Müller|PER] arbeitet seit vielen Jahren zufrieden bei [Bergwerk|ORG]."


def test_a_split_loses_no_document_and_keeps_copies_together(docrel, blank):
    docrel("convert", TRAIN, TRAIN, "-o", "train.spacy", "--dev", "dev.xml", "--dev-share", 0.25)
    train, dev = (
        [doc.text for doc in read(name, blank, report=Report())]
        for name in ("train.spacy", "dev.xml")
    )
    assert (len(train), len(dev)) == (48, 16)
    assert not set(train) & set(dev)


@given(
    st.lists(st.text("abc", max_size=3), min_size=2).filter(lambda own: len(set(own)) > 1),
    st.floats(0, 1),
)
def test_a_split_ignores_the_order_and_leaves_neither_side_empty(texts, share):
    keys = [text_key(text) for text in texts]
    assert set() < choose_dev(keys, share) == choose_dev(keys[::-1], share) < set(keys)


@pytest.mark.parametrize("as_spacy", [False, True])
def test_labels_are_renamed_and_negatives_removed(docrel, blank, as_spacy):
    assert "add --no-relation No-rel" in docrel("convert", PRODIGY, "-o", "in.spacy")
    edits = "--no-relation", "No-rel", "--rename", "Binds=binds", "--rename", "GENE=Gene"
    printed = docrel("convert", "in.spacy" if as_spacy else PRODIGY, "-o", "out.spacy", *edits)
    assert "removed as 'No-rel' means none: 1" in printed
    _, doc = read("out.spacy", blank)
    assert [(row["label"], row["head_label"]) for row in to_records([doc])] == [("binds", "Gene")]
    assert {span.label_ for span in (*doc.ents, *doc.spans["mentions"])} == {"Gene"}


def test_convert_stops_at_a_bad_document_unless_told_to_set_it_aside(docrel, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "Good."}\n{"text": \n')
    assert docrel("convert", "in.jsonl", "-o", "out.xml", status=1).startswith("Error: in.jsonl:2")
    assert "Wrote 1 doc" in docrel("convert", "in.jsonl", "-o", "out.xml", "--skip-bad", status=3)
    assert "in.jsonl:2" in (tmp_path / "out.xml.rejected.jsonl").read_text()


def test_check_says_what_cannot_be_learned_and_what_is_shared(docrel, blank):
    write([marked(blank, STEPS, [(0, "on", 1), (2, "No-rel", 1)])], "train.spacy")
    relations = [(0, "on", 1), (0, "on", 0), (1, "on", 0), (0, "new", 1)]
    write([marked(blank, STEPS.upper(), relations)], "dev.spacy")
    printed = re.sub(" +", " ", docrel("check", "train.spacy", "dev.spacy"))
    for line in (
        "Across sentences 50.0% 0.0%",
        "Recall that candidates allow 100.0% 25.0%",
        "Action -> Place 2 0",
        "Rare labels, with under 10 examples in train.spacy: No-rel (1), on (1).",
        "'No-rel' seems to mean no relation",
        "they relate an entity to itself",
        "the training set lacks their label",
        "the training set never relates their two types",
        "dev.spacy shares 1 texts with train.spacy",
    ):
        assert line in printed


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (None, [], ["SalientGraph", 'start_from = "biomed"', '"entity"']),
        (NEWS, ["--small"], ["SalientGraph", "PretrainedBiLSTM", "walk_steps = 0"]),
        (None, ["--ner", "--gpu"], ['["ner", "dictionary_linker", "doc_relation"]']),
        (None, ["--grouping", "mention", "--symmetric", "CID"], ["SalientGraph", '["CID"]']),
        (STEPS, ["--ner"], ["FastContextAware", ".BiLSTM", '"lines"', '["ner", "doc_relation"]']),
        (GERMAN, [], ['lang = "xx"', "vectors = null"]),
        (GERMAN, ["--lang", "de", "--ner"], ['lang = "de"', "vectors = null"]),
    ],
)
def test_init_writes_a_config_that_suits_the_data_and_trains(
    docrel, blank, tmp_path, text, options, expected
):
    write([marked(blank, text, [(0, "on", 1)])] if text else read(TRAIN, blank), "a $b.spacy")
    docrel("init", "a $b.spacy", "--dev", "a $b.spacy", "-o", "config.cfg", *options)
    assert all(part in (tmp_path / "config.cfg").read_text() for part in expected)
    config = load_config("config.cfg", interpolate=True)
    nlp = load_model_from_config(config, auto_fill=True)
    examples = examples_of(nlp, tmp_path / config["paths"]["train"])[:4]
    nlp.initialize(lambda: examples)
    annotates = config["training"]["annotating_components"]
    assert bool(annotates) == ("--ner" in options)
    assert sum(nlp.update(examples, annotates=annotates).values()) > 0


def test_a_large_biomedical_corpus_trains_a_head_reader_with_muon(docrel, monkeypatch):
    monkeypatch.setattr(starts, "_SMALL_CORPUS_WORDS", 100)
    docrel("init", TRAIN, "-o", "config.cfg", "--grouping", "mention")
    assert load_config("config.cfg")["training"]["optimizer"]["@optimizers"].endswith("Muon.v1")
    train("config.cfg", "out", overrides={"training.max_steps": 20, "training.eval_frequency": 20})
    nlp = spacy.load("out/model-last")
    assert nlp.config["components"]["doc_relation"]["model"]["head_reader_width"] > 0
    assert nlp.meta["performance"]["rel_f"] > 0.3


def test_init_says_what_it_starts_from_and_how_long_it_takes(docrel, blank, tmp_path):
    pytest.importorskip("transformers", reason="needs the transformers extra")
    write([marked(blank, NEWS, [(0, "works_for", 1)])], "news.spacy")
    printed = docrel("init", "news.spacy", "--dev", "news.spacy", "-o", "config.cfg")
    assert re.search(
        r"general English.*deberta(?s:.*)200 steps of 1 document: about \d to \d+ min", printed
    )
    assert "MarkedTransformer" in (tmp_path / "config.cfg").read_text()


def test_two_names_for_one_type_are_one_to_the_model(blank):
    text = "[Zinc|CHEMICAL] binds [p53|GENE-Y] and [kinases|GENE-N]."
    plan = make_plan([from_doc(marked(blank, text, [(0, "binds", 1)]))])
    assert [*map(plan.reader.entity_type, ["GENE-Y", "GENE-N", "GENE"])] == 3 * ["gene"]


def test_a_batch_has_more_documents_where_relations_are_rare(blank):
    plan = replace(make_plan([*map(from_doc, read(TRAIN, blank))]), n_documents=3000)
    sizes = [
        until_dev_stalls(replace(plan, relations_per_document=own), gpu=False).batch_size
        for own in (0.5, 2, 100)
    ]
    assert sizes[0] >= sizes[1] > sizes[2]


@pytest.mark.parametrize("options", [[], ["--ner"]])
def test_spacys_own_commands_take_the_config(docrel, options):
    docrel("convert", TRAIN, "-o", "train.spacy", "--dev", "dev.spacy")
    docrel("init", "train.spacy", "--dev", "dev.spacy", "-o", "config.cfg", *options)
    short = "--training.max_steps", "1", "--training.eval_frequency", "1"
    for arguments, expected in [
        (["debug", "config", "config.cfg"], "Config is valid"),
        (["debug", "data", "config.cfg"], "checks passed"),
        (["train", "config.cfg", "-o", "out", *short], "REL_F"),
        (["evaluate", "out/model-last", "dev.spacy", "-P", "-o", "scores.json"], "Saved"),
    ]:
        result = CliRunner().invoke(spacy_app, arguments)
        assert expected in result.output, result.output
    assert 0 <= srsly.read_json("scores.json")["doc_relation"]["rel_f"] <= 1


@pytest.mark.parametrize(("n_one_way", "expected"), [(0, {"weds"}), (4, set())])
def test_a_label_that_is_annotated_both_ways_is_symmetric(blank, n_one_way, expected):
    text, both = "[Ann|Person] wed [Bo|Person].", [(0, "weds", 1), (1, "weds", 0)]
    docs = [marked(blank, text, own) for own in [both] * 3 + [both[:1]] * n_one_way]
    assert make_plan([*map(from_doc, docs)]).reader.symmetric == expected
