"""The encoder slot (our vectors, spaCy's layers, transformers), and scispaCy upstream."""

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.cli.package import get_third_party_dependencies
from spacy.tokens import Span
from spacy.util import load_config, load_model_from_config
from thinc.api import Adam
from torch.nn.utils import parameters_to_vector

from spacy_docrel import DocRelError, DocRelWarning, read, write
from spacy_docrel.architectures.transformer import fit_windows
from spacy_docrel.features.instances import Instance
from spacy_docrel.vectors import load_vectors

from ..helpers import (
    DEMO,
    ROOT,
    SMALL_ENCODER,
    SMALL_GRAPH,
    TOK2VEC,
    examples_of,
    marked,
    scores,
    train,
)

POOLING = {"@layers": "reduce_mean.v1"}
WINDOWS = {"@span_getters": "spacy-transformers.strided_spans.v1", "window": 16, "stride": 12}


@pytest.mark.parametrize("encoder", ["BiLSTM", "PretrainedBiLSTM", "SharedBiLSTM"])
def test_the_words_that_a_model_without_a_graph_skips_change_no_score(encoder, monkeypatch):
    model = {
        "@architectures": "spacy_docrel.SalientGraph.v1",
        "encoder": {"@architectures": f"spacy_docrel.{encoder}.v1"},
        "walk_steps": 0,
        "reader_width": 8,
    }
    nlp = spacy.blank("en")
    settings = {"model": model, "grouping": "mention", "max_distance": 0, "threshold": 0.0}
    relations = nlp.add_pipe("doc_relation", config=settings)
    text = "It began. [Salt|Drug] caused [gout|Sign]. Then [acute gout|Sign] left. It ended."
    docs = [marked(nlp, text, [(0, "CID", 1)]), marked(nlp, "No mention.", [])]
    train(nlp, docs, epochs=2)
    read_words = relations.predictor.instance(docs[0]).without_idle_words().words
    assert read_words == ["Salt", "caused", "gout", ".", "acute", "gout"]
    skipping = scores(nlp.pipe(docs))
    monkeypatch.setattr(Instance, "without_idle_words", lambda instance: instance)
    assert skipping and scores(nlp.pipe(docs)) == pytest.approx(skipping, abs=1e-6)


def pipeline(kind, bert=None, spans=WINDOWS, **settings):
    nlp = spacy.blank("en")
    transformer = {
        "name": bert,
        "get_spans": spans,
        "tokenizer_config": {},
        "transformer_config": {"dtype": "float32"},
    }
    if kind == "tok2vec":
        encoder = TOK2VEC
    elif kind == "tok2vec listener":
        nlp.add_pipe("tok2vec", config={"model": TOK2VEC})
        encoder = {"@architectures": "spacy.Tok2VecListener.v1", "width": 32}
    elif kind == "transformer":
        encoder = {
            "@architectures": "spacy-transformers.Tok2VecTransformer.v3",
            "pooling": POOLING,
            **transformer,
        }
    else:
        nlp.add_pipe("transformer", config={"model": transformer})
        encoder = {
            "@architectures": "spacy-transformers.TransformerListener.v1",
            "pooling": POOLING,
        }
    nlp.add_pipe("doc_relation", config={"model": SMALL_GRAPH | {"encoder": encoder, **settings}})
    return nlp


def few_docs(nlp):
    return list(read(DEMO / "train.pubtator", nlp))[:7]


@pytest.mark.parametrize(
    "kind", ["tok2vec", "tok2vec listener", "transformer", "transformer listener"]
)
def test_spacys_encoders_learn_save_and_load(kind, request, tmp_path):
    nlp = pipeline(kind, request.getfixturevalue("tiny_bert") if "transformer" in kind else None)
    train(nlp, [*few_docs(nlp), marked(nlp, "", [])], epochs=60)
    assert nlp.evaluate(examples_of(nlp, few_docs(nlp)))["rel_f"] > 0.9
    assert nlp("")._.relations == ()
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert scores(loaded.pipe(few_docs(loaded))) == pytest.approx(
        scores(nlp.pipe(few_docs(nlp))), abs=1e-5
    )


def largest_changes(nlp, examples, optimizer):
    """Return how far three updates move the weights of each kind of torch module."""
    models = (pipe.model for _, pipe in nlp.pipeline if hasattr(pipe, "model"))
    shims = [shim for model in models for node in model.walk() for shim in node.shims]
    modules = {type(shim._model).__name__: shim._model for shim in shims}
    before = {name: parameters_to_vector(own.parameters()) for name, own in modules.items()}
    for _ in range(3):
        nlp.update(examples, sgd=optimizer)
    return {
        name: (parameters_to_vector(own.parameters()) - before[name]).abs().max().item()
        for name, own in modules.items()
    }


@pytest.mark.parametrize("kind", ["transformer", "transformer listener"])
def test_the_transformer_has_its_own_learning_rate(kind, tiny_bert):
    nlp = train(pipeline(kind, tiny_bert, learn_rate_scale=100.0), DEMO / "dev.pubtator", epochs=0)
    moved = largest_changes(nlp, examples_of(nlp, few_docs(nlp)), Adam(1e-5))
    assert 5e-6 < moved["BertModel"] < 5e-5
    assert 5e-4 < moved["DocumentGraph"] < 5e-3


@pytest.mark.parametrize("options", [[], ["--ner"]])
def test_a_transformer_warms_up_and_learns_more_slowly_than_the_rest(options, tiny_bert, docrel):
    docrel(
        "init", DEMO / "train.pubtator", "-o", "config.cfg", "--transformer", tiny_bert, *options
    )
    overrides = {"components.doc_relation.use_gold_ents": True}
    if options:
        overrides |= {
            f"components.transformer.model.get_spans.{k}": 12 for k in ("window", "stride")
        }
    else:
        overrides |= {"components.doc_relation.model.encoder.max_pieces": 128}
    nlp = load_model_from_config(load_config("config.cfg", overrides), auto_fill=True)
    examples = examples_of(nlp, few_docs(nlp))
    optimizer = nlp.initialize(lambda: examples)
    assert not any(largest_changes(nlp, examples, optimizer).values())
    for _ in range(20):
        optimizer.step_schedules()
    moved = largest_changes(nlp, examples, optimizer)
    assert 5e-5 < moved["BertModel" if options else "_Encoder"] < 5e-4 < moved["SalientGraph"]
    assert any("transformers" in own for own in get_third_party_dependencies(nlp.config))


def test_a_ner_that_listens_annotates_from_the_transformer_in_training(tiny_bert, docrel):
    docrel("init", DEMO / "dev.pubtator", "-o", "config.cfg", "--transformer", tiny_bert, "--ner")
    spans = "components.transformer.model.get_spans"
    config = load_config("config.cfg", {f"{spans}.window": 12, f"{spans}.stride": 12})
    nlp = load_model_from_config(config, auto_fill=True)
    examples = examples_of(nlp, few_docs(nlp))
    nlp.initialize(lambda: examples)
    # A listener that was handed zeros would raise an error.
    losses = nlp.update(examples, annotates=config["training"]["annotating_components"])
    assert losses["transformer"] > 0 and losses["ner"] > 0


@pytest.mark.parametrize("kind", ["tok2vec listener", "transformer listener"])
def test_a_listener_is_calibrated_on_dev(kind, request):
    nlp = pipeline(kind, request.getfixturevalue("tiny_bert") if "transformer" in kind else None)
    nlp.config["training"]["eval_frequency"] = 2
    nlp.config["initialize"]["components"]["doc_relation"] = {"dev": str(DEMO / "dev.pubtator")}
    train(nlp, few_docs(nlp), epochs=4, optimizer=Adam(0.005, use_averages=True))
    assert nlp.get_pipe("doc_relation").calibration.slope != 1


def test_a_listener_whose_upstream_did_not_run_says_so():
    nlp = train(pipeline("tok2vec listener"), DEMO / "dev.pubtator", epochs=0)
    with pytest.raises(DocRelError, match="did not run"):
        nlp(few_docs(nlp)[0], disable=["tok2vec"])


def test_words_that_a_transformer_cut_off_are_reported(tiny_bert):
    nlp = pipeline("transformer", tiny_bert, {"@span_getters": "spacy-transformers.doc_spans.v1"})
    train(nlp, DEMO / "dev.pubtator", epochs=0)
    with pytest.warns(DocRelWarning, match="strided_spans"):
        nlp(few_docs(nlp)[0])


@given(st.lists(st.integers(0, 12), max_size=30))
def test_windows_cover_every_token_within_the_budget(sizes):
    windows = list(fit_windows(sizes, 10))
    assert {token for window in windows for token in range(*window)} == set(range(len(sizes)))
    assert all(sum(sizes[start:end]) <= 10 or end - start == 1 for start, end in windows)


def test_the_transformer_config_learns_and_encodes_every_word_of_a_long_text(tiny_bert, tmp_path):
    encoder = "components.doc_relation.model.encoder"
    overrides = {f"{encoder}.name": tiny_bert, f"{encoder}.max_pieces": 128}
    overrides[f"{encoder}.learn_rate_scale"] = 1
    config = load_config(ROOT / "configs" / "transformer.cfg", overrides=overrides)
    nlp = load_model_from_config(config, auto_fill=True)
    train(nlp, few_docs(nlp), epochs=60).to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    assert nlp.evaluate(examples_of(nlp, few_docs(nlp)))["rel_f"] > 0.9
    # A word without a vector would raise a warning, which the tests take as an error.
    nlp.get_pipe("doc_relation").threshold = 0.0
    text = f"[Isovazid|Chemical] {'pneumonoultramicroscopicsilicosis ' * 200} [pain|Disease]."
    assert len(nlp(marked(nlp, text))._.relations) == 1


def test_spacys_ner_learns_through_our_encoder(tmp_path):
    encoder = {"@architectures": "spacy_docrel.Tok2Vec.v1", "encoder": SMALL_ENCODER}
    nlp = spacy.blank("en")
    nlp.add_pipe("ner", config={"model": {"tok2vec": encoder}})
    docs = [*few_docs(nlp), marked(nlp, ""), marked(nlp, " \n")]
    train(nlp, docs, epochs=40).to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    assert nlp.evaluate(examples_of(nlp, docs))["ents_f"] > 0.9
    assert [len(nlp(text).ents) for text in ("", " ")] == [0, 0]


def test_the_bundled_vectors_know_biomedical_words():
    table = load_vectors("biomedical")
    renal, kidney, aspirin = (
        table.directions[table.words.index(w)].astype(float) for w in ("renal", "kidney", "aspirin")
    )
    assert renal @ kidney / np.linalg.norm(kidney) > 2 * renal @ aspirin / np.linalg.norm(aspirin)


def test_a_component_carries_spacy_vectors_with_it(tmp_path):
    source = spacy.blank("en")
    for word, vector in (("Developed", [1, 0]), ("treated", [0, 1]), ("two words", [1, 1])):
        source.vocab.set_vector(word, np.array(vector, dtype="f"))
    source.to_disk(tmp_path / "vectors")
    assert load_vectors(str(tmp_path / "vectors")).words == ["developed", "treated"]
    encoder = SMALL_ENCODER | {"vectors": str(tmp_path / "vectors"), "spelling_width": 0}
    nlp = spacy.blank("en")
    nlp.add_pipe(
        "doc_relation", config={"model": SMALL_GRAPH | {"encoder": encoder}, "threshold": 0.0}
    )
    train(nlp, few_docs(nlp), epochs=3).to_disk(tmp_path / "model")
    (tmp_path / "vectors").rename(tmp_path / "gone")
    assert scores(spacy.load(tmp_path / "model").pipe(few_docs(nlp))) == scores(
        nlp.pipe(few_docs(nlp))
    )


@pytest.mark.parametrize("name", ["missing.vec", "bad.vec", "bad.npz"])
def test_unreadable_vectors(tmp_path, name):
    for bad in ("bad.vec", "bad.npz"):
        (tmp_path / bad).write_text("these are no vectors")
    with pytest.raises(DocRelError, match=name):
        load_vectors(str(tmp_path / name))


def test_scispacys_tokenizer_abbreviations_labels_and_linker(model_dir, docrel):
    custom = pytest.importorskip("scispacy.custom_tokenizer", reason="needs scispaCy")
    from scispacy.abbreviation import AbbreviationDetector  # noqa: F401 (registers the factory)

    source = spacy.load(model_dir, config={"components.doc_relation.threshold": 0.0})
    nlp = spacy.blank("en")
    nlp.tokenizer = custom.combined_rule_tokenizer(nlp)
    nlp.add_pipe("abbreviation_detector")
    nlp.add_pipe("doc_relation", source=source)
    text = "A dose-related case. [Velotrex|CHEMICAL] caused [renal failure|DISEASE] ([RF|DISEASE])."
    assert scores([nlp(marked(nlp, text))]) == scores([source(marked(source, text))])

    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "DISEASE", "pattern": "RF"}])
    nlp.remove_pipe("abbreviation_detector")
    nlp.tokenizer = spacy.blank("en").tokenizer
    nlp.add_pipe("abbreviation_detector", first=True)
    nlp.to_disk("model")
    write([marked(source, text, [(0, "CID", 1)])], "in.spacy")
    assert "'abbreviations' left out" in docrel("extract", "model", "in.spacy", "-o", "out.spacy")
    assert scores(read("out.spacy", source)) == scores([source(marked(source, text))])
    assert "100.0" in docrel("evaluate", "model", "in.spacy")

    # What the linker does, which itself needs a large download.
    Span.set_extension("kb_ents", default=[], force=True)
    try:
        doc = marked(nlp, text)
        doc.ents[1]._.kb_ents = [("C0035078", 0.9), ("C1", 0.8)]
        assert [(r.tail.id, len(r.tail.mentions)) for r in nlp(doc)._.relations] == [
            ("C0035078", 2)
        ]
    finally:
        Span.remove_extension("kb_ents")
