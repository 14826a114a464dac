"""Relations described in words, and the way from their review to a trained model."""

import json
from pathlib import Path

import pytest
import spacy
import torch
from spacy.cli.train import train as spacy_train

from spacy_docrel import DocRelError, load, read
from spacy_docrel.architectures import entailment_reader
from spacy_docrel.document.description import Description
from spacy_docrel.pipeline.described import read_description

from ..helpers import triples

DESCRIPTION = """
entities: {Drug: [zinc, folic acid, iron], Sign: [nausea, anaemia]}
relations:
  causes: {head: Drug, tail: Sign, means: "{head} causes {tail}."}
  treats v1.$: {head: Drug, tail: [Sign], means: ["{head} cures {tail}."]}
  blocks: {head: Drug, tail: Drug, means: "{head} blocks {tail}."}
"""


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A random DeBERTa that reads single letters, made here so that the tests run offline."""
    transformers = pytest.importorskip("transformers", reason="needs the transformers extra")
    path, letters = tmp_path_factory.mktemp("nli"), "abcdefghijklmnopqrstuvwxyz"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    (path / "vocab.txt").write_text("\n".join(pieces))
    transformers.BertTokenizerFast.from_pretrained(path).save_pretrained(path)
    config = transformers.DebertaV2Config(
        **{"vocab_size": len(pieces), "hidden_size": 16, "pooler_hidden_size": 16},
        **{"num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16},
        **{"relative_attention": True, "position_buckets": 256, "pos_att_type": ["p2c", "c2p"]},
        share_att_key=True,
        id2label={0: "neutral", 1: "entailment"},
        label2id={"neutral": 0, "entailment": 1},
        initializer_range=0.5,
    )
    torch.manual_seed(0)
    transformers.DebertaV2ForSequenceClassification(config).save_pretrained(path)
    return path


@pytest.fixture
def described(tiny, tmp_path):
    (tmp_path / "relations.yml").write_text(f"{DESCRIPTION}model: {tiny}\nthreshold: 0\n")
    return tmp_path / "relations.yml"


def test_the_default_model_reads_direction_denial_and_the_next_sentence(hub, tmp_path):
    (tmp_path / "relations.yml").write_text(DESCRIPTION)
    expected = {
        "Zinc caused nausea.": [("Zinc", "causes", "nausea")],
        "Zinc did not cause nausea.": [],
        "She read about zinc and about nausea.": [],
        "Iron is blocked by folic acid.": [("folic acid", "blocks", "Iron")],
        "He took zinc. It gave him nausea.": [("zinc", "causes", "nausea")],
    }
    docs = load(tmp_path / "relations.yml").pipe(expected)
    assert {doc.text: triples(doc) for doc in docs} == expected


@pytest.mark.parametrize(
    ("last", "distance", "n_relations"),
    [("It brought nausea.", 1, 1), ("Nausea followed.", 1, 0), ("It brought nausea.", 0, 0)],
)
def test_a_pronoun_may_stand_for_the_first_entity(described, last, distance, n_relations):
    described.write_text(f"{described.read_text()}max_distance: {distance}\n")
    doc = load(described)(f"Zinc is a metal. Tablets are cheap. Many sell. {last}")
    assert triples(doc).count(("Zinc", "causes", "nausea")) == n_relations == len(triples(doc)) // 2


def test_a_relation_of_the_topic_scores_higher(described):
    nlp = load(described)
    topical, other = (
        nlp(f"{opening} is a metal. Tablets are cheap. Many sell. Zinc caused nausea.")._.relations
        for opening in ("Zinc", "Tin")
    )
    assert len(topical) and all(a.score > b.score for a, b in zip(topical, other, strict=True))


@pytest.mark.parametrize("n_words", [3, 40, 90])
def test_the_reader_gives_what_the_library_gives(tiny, n_words):
    import transformers

    settings, state = entailment_reader.download(str(tiny))
    reader = entailment_reader.EntailmentReader(**settings).eval()
    reader.load_state_dict(state)
    questions = [("zinc " * n_words, "it hurts"), ("iron", "no")]
    network = transformers.AutoModelForSequenceClassification.from_pretrained(tiny)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny)
    logits = [network(**tokenizer(*own, return_tensors="pt")).logits[0] for own in questions]
    assert reader(questions).tolist() == pytest.approx(
        [(b - a).item() for a, b in logits], abs=1e-3
    )


def test_a_saved_pipeline_needs_no_model_beside_it(described, tmp_path, monkeypatch):
    nlp, text = load(described), "Zinc and iron. Then came nausea. Later still, anaemia."
    nlp.to_disk(tmp_path / "saved")
    monkeypatch.setattr("spacy_docrel.architectures.entailment.download", None)
    relations = spacy.load(tmp_path / "saved")(text)._.relations
    assert [*map(repr, relations)] == [*map(repr, nlp(text)._.relations)]
    assert {own.tail.text for own in relations} == {"Zinc", "iron", "nausea"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("relations:", "relation:", "no key 'relation'. Use `relations`"),
        ("{head} causes", "{drug} causes", "relation causes: .* needs {head} and {tail}"),
        ('"{head} causes {tail}."', "{head} causes {tail}.", "not YAML.*in quotes"),
        ("tail: Sign, ", "", "relation causes: `tail` is missing"),
        ("tail: Sign", "tail: Symptom", "relation causes: `entities` finds no 'Symptom'"),
        ("threshold: 0", "threshold: 50", "`threshold` is from 0 to 1"),
        ("tail: Drug,", "tail: Drug, also: [Sign, Drug],", "a list of heads and tails"),
        ("model: ", "model: /nowhere", "Cannot load the model"),
    ],
)
def test_a_mistake_in_the_file_is_named(described, old, new, message):
    described.write_text(described.read_text().replace(old, new))
    with pytest.raises(DocRelError, match=message):
        load(described)


def test_a_review_adds_only_the_pairs_of_types_that_it_has(described):
    seen = [("Sign", "causes", "Drug"), ("Drug", "eases", "Sign"), ("drug", "causes", "sign")]
    widened = read_description(described).with_relations(seen)
    stored = Description.of(json.loads(json.dumps(widened.to_json())), "")
    assert [own[:3] for own in stored.claims if own.label in ("causes", "eases")] == [
        ("Drug", "causes", "Sign"),
        ("Sign", "causes", "Drug"),
        ("Drug", "eases", "Sign"),
    ]


def test_a_type_that_the_input_lacks_is_named(docrel, described):
    described.write_text(described.read_text().replace("entities:", "#"))
    spans = [{"start": start, "end": start + 4, "label": "Drug"} for start in (0, 5)]
    Path("in.jsonl").write_text(json.dumps({"text": "zinc iron", "spans": spans}))
    printed = docrel("extract", described, "in.jsonl", "-o", "out.tsv")
    assert "names the type 'Sign', which never occurs" in printed


@pytest.mark.parametrize("is_reviewed", [True, False])
def test_from_a_description_to_a_trained_pipeline(docrel, described, blank, is_reviewed):
    texts = [f"Zinc gave nausea on day {number}." for number in range(6)]
    Path("in.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    docrel("extract", described, "in.jsonl", "-o", "found.spacy")
    if is_reviewed:
        description = load(described).config["components"]["doc_relation"]["model"]["description"]
        drug, sign = (
            {"start": 0, "end": 4, "label": "Drug"},
            {"start": 10, "end": 16, "label": "Sign"},
        )
        link = {"head_span": drug, "child_span": sign, "label": "leads_to"}
        task = {"spans": [drug, sign], "relations": [link], "reviewed": [link | {"label": None}]}
        lines = (task | {"text": text, "description": description[0]} for text in texts)
        Path("reviewed.jsonl").write_text("\n".join(map(json.dumps, lines)))
    docrel("init", "reviewed.jsonl" if is_reviewed else "found.spacy", "-o", "config.cfg")
    sizes = [len([*read(f"config-data/{part}.spacy", blank)]) for part in ("train", "dev")]
    assert (sizes, "Entailment" in Path("config.cfg").read_text()) == ([5, 1], is_reviewed)
    spacy_train("config.cfg", "training", overrides={"training.max_steps": 4})
    nlp = spacy.load("training/model-last")
    assert [span.label_ for span in nlp("Folic acid helps anaemia.").ents] == ["Drug", "Sign"]
    assert ("leads_to" in nlp.get_pipe("doc_relation").labels) == is_reviewed
