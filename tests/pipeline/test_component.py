import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import spacy
import srsly
from spacy.tokens import Doc, DocBin, Span
from thinc.api import Adam

from spacy_docrel import DocRelError, DocRelWarning, has_relations, read

from ..helpers import DEMO, SMALL_MODELS, examples_of, marked, pipeline, scores, train, triples

TRAIN = DEMO / "train.pubtator"
CASE = "[Isovazid|Chemical] was begun. It rained. Later he developed [jaundice|Disease]."


def loaded(model_dir, **settings):
    return spacy.load(model_dir, config={"components": {"doc_relation": settings}})


def predict(nlp, **options):
    return scores(nlp.pipe(read(DEMO / "dev.pubtator", nlp), **options))


@pytest.mark.parametrize("name", SMALL_MODELS)
def test_overfits_saves_and_loads(name, tmp_path):
    nlp = train(pipeline(model=SMALL_MODELS[name]), TRAIN, epochs=40)
    # The per-pair models read one sentence at a time.
    key = "rel_f" if name in ("graph", "salient", "fast") else "rel_intra_f"
    assert nlp.evaluate(examples_of(nlp, TRAIN))[key] > 0.9
    nlp.to_disk(tmp_path)
    from_bytes = pipeline(model=SMALL_MODELS[name]).from_bytes(nlp.to_bytes())
    assert predict(spacy.load(tmp_path)) == predict(from_bytes) == predict(nlp) != {}


@pytest.mark.parametrize("name", SMALL_MODELS)
def test_order_and_batching_change_no_score(name):
    nlp = train(pipeline(model=SMALL_MODELS[name], threshold=0.0), TRAIN, epochs=3)
    rng = random.Random(0)
    docs = list(read(DEMO / "dev.pubtator", nlp))
    for doc in docs:
        doc.spans["mentions"] = rng.sample(list(doc.spans["mentions"]), len(doc.spans["mentions"]))
        doc._.relations = []
    rng.shuffle(docs)
    assert scores(nlp.pipe(docs)) == pytest.approx(predict(nlp, batch_size=1), abs=1e-5)


@pytest.mark.parametrize("name", SMALL_MODELS)
@pytest.mark.filterwarnings("ignore:The input has no entities")
def test_odd_documents_train_and_predict(name):
    nlp = pipeline(model=SMALL_MODELS[name], threshold=0.0)
    texts = [
        "",
        " \n ",
        "No entities.",
        "[One|Chemical].",
        "[😀|Chemical] e\u0301 [病|Disease]",
        CASE,
    ]
    docs = [marked(nlp, text, []) for text in texts]
    train(nlp, [*docs, marked(nlp, CASE, [(0, "CID", 1)])], epochs=1)
    for example in examples_of(nlp, docs):
        nlp.update([example])
    counts = [0, 0, 0, 0, 1, 1]
    assert [len(nlp(doc)._.relations) for doc in docs] == counts
    assert [len(doc._.relations) for doc in nlp.pipe(docs)] == counts


def test_a_relation_across_sentences(model_dir):
    nlp = loaded(model_dir, threshold=0.0)
    (relation,) = nlp(marked(nlp, CASE))._.relations
    assert (relation.head.id, relation.head.label, relation.label) == (
        "isovazid",
        "Chemical",
        "CID",
    )
    assert [sentence.text for sentence in relation.evidence] == [
        "Isovazid was begun.",
        "Later he developed jaundice.",
    ]
    assert relation.is_cross_sentence
    assert 0 < relation.score < 1


def test_evidence_is_the_sentence_that_states_the_relation():
    nlp = pipeline(model=SMALL_MODELS["context_aware"])
    states, other = "[X|Chemical] causes [pain|Disease].", "[X|Chemical] eases [pain|Disease]."
    docs = [marked(nlp, states, [(0, "CID", 1)]), marked(nlp, other, [])]
    docs += [
        marked(nlp, text, [(0, "CID", 1)]) for text in (f"{states} {other}", f"{other} {states}")
    ]
    train(nlp, docs, epochs=60)
    assert [[s.text for s in nlp(doc)._.relations[0].evidence] for doc in docs[2:]] == [
        ["X causes pain."]
    ] * 2


def test_the_threshold_can_be_changed_at_load_time(model_dir):
    everything, confident = (predict(loaded(model_dir, threshold=value)) for value in (0.0, 0.5))
    assert (
        confident == {key: score for key, score in everything.items() if score >= 0.5} != everything
    )


def test_processes_and_threads_agree(trained):
    expected = predict(trained)
    assert predict(trained, n_process=2, batch_size=2) == pytest.approx(expected, abs=1e-5)
    with ThreadPoolExecutor(4) as pool:
        docs = pool.map(trained, read(DEMO / "dev.pubtator", trained))
        assert scores(docs) == pytest.approx(expected, abs=1e-5)


def test_works_in_a_pipeline_with_another_vocabulary(model_dir):
    source, host = loaded(model_dir, threshold=0.0), spacy.blank("de")
    patterns = [
        {"label": "CHEMICAL", "pattern": "Isovazid"},
        {"label": "DISEASE", "pattern": "jaundice"},
    ]
    host.add_pipe("entity_ruler").add_patterns(patterns)
    host.add_pipe("doc_relation", source=source)
    expected = source(marked(source, CASE))
    assert scores([host(expected.text)]) == scores([expected]) != {}


def test_overlapping_mentions_from_a_span_group(model_dir):
    nlp = loaded(model_dir, threshold=0.0, spans_key="sc")
    doc = nlp.make_doc("lithium toxicity")
    doc.spans["sc"] = [Span(doc, 0, 2, "Disease"), Span(doc, 0, 1, "Chemical")]
    assert triples(nlp(doc)) == [("lithium", "CID", "lithium toxicity")]


def test_unknown_entity_labels_warn_and_can_be_renamed(model_dir):
    text = CASE.replace("Chemical", "DRUG").replace("Disease", "EVENT")
    nlp = loaded(model_dir)
    with pytest.warns(DocRelWarning, match=r"chemical.*DRUG.*label_map"):
        nlp(marked(nlp, text))
    nlp = loaded(model_dir, threshold=0.0, label_map={"drug": "Chemical", "Event": "DISEASE"})
    assert [r.head.label for r in nlp(marked(nlp, text))._.relations] == ["DRUG"]


@pytest.mark.parametrize("ents", [None, []])
def test_text_without_entities_warns_if_nothing_finds_any(model_dir, ents):
    nlp = loaded(model_dir)
    doc = nlp.make_doc("Isovazid caused jaundice.")
    if ents is not None:
        doc.ents = ents
    with pytest.warns(DocRelWarning, match="has no entities.*`ner`"):
        assert [own._.relations for own in nlp.pipe([doc])] == [()]


def test_one_unknown_label_is_enough_to_warn(model_dir):
    nlp = loaded(model_dir)
    with pytest.warns(DocRelWarning, match="ignores Drug"):
        nlp(marked(nlp, CASE.replace("Chemical", "Drug")))


def test_a_label_can_be_added_before_training_and_after(model_dir):
    fresh, nlp = pipeline(), loaded(model_dir, threshold=0.0)
    before = scores([nlp(marked(nlp, CASE))])
    for own in (fresh, nlp):
        component = own.get_pipe("doc_relation")
        assert [component.add_label("treats"), component.add_label("treats")] == [1, 0]
    assert train(fresh, TRAIN, epochs=0).pipe_labels == nlp.pipe_labels
    assert scores([nlp(marked(nlp, CASE))]).items() > before.items()
    examples = examples_of(nlp, [marked(nlp, CASE, [(0, "treats", 1)])])
    optimizer = Adam(0.01)
    for _ in range(30):
        nlp.update(examples, sgd=optimizer)
    assert max(nlp(marked(nlp, CASE))._.relations, key=lambda r: r.score).label == "treats"


def test_several_labels_on_a_pair_and_symmetric_labels():
    nlp = pipeline(symmetric=["binds"])
    docs = [
        marked(nlp, "[a|P] binds and blocks [b|Q]", [(0, "blocks", 1), (1, "binds", 0)]),
        marked(nlp, "[c|Q] binds [d|P]", [(1, "binds", 0)]),
    ]
    train(nlp, docs, epochs=80)
    assert nlp.evaluate(examples_of(nlp, docs))["rel_f"] == 1
    assert [triples(nlp(doc)) for doc in docs] == [
        [("a", "binds", "b"), ("a", "blocks", "b")],
        [("c", "binds", "d")],
    ]


def test_exclusive_labels_share_the_threshold_and_only_the_best_is_kept():
    nlp = pipeline(exclusive=True, threshold=0.8)
    labels = ["raises", "raises", "raises", "lowers", "lowers"]
    train(nlp, [marked(nlp, "[a|P] alters [b|Q]", [(0, label, 1)]) for label in labels], epochs=80)
    (relation,) = nlp(marked(nlp, "[a|P] alters [b|Q]"))._.relations
    assert (relation.label, relation.score) == ("raises", pytest.approx(0.6, abs=0.1))


@pytest.mark.parametrize(("soft_targets", "expected"), [(True, 0.7), (False, 1.0)])
def test_soft_targets_teach_the_scores_of_the_training_relations(soft_targets, expected):
    nlp = pipeline(soft_targets=soft_targets)
    doc = marked(nlp, CASE, [(0, "CID", 1)])
    doc._.relations = [replace(doc._.relations[0], score=0.7)]
    train(nlp, [doc], epochs=60)
    assert nlp(marked(nlp, CASE))._.relations[0].score == pytest.approx(expected, abs=0.06)


def test_adversarial_training_runs_each_batch_again_with_a_higher_loss(monkeypatch):
    noise = dict.fromkeys(["embedding_dropout", "word_dropout", "mention_dropout"], 0.0)
    nlp = spacy.blank("en")
    component = nlp.add_pipe("doc_relation", config={"model": {"encoder": noise}})
    losses, get_loss = [], component.get_loss
    monkeypatch.setattr(component, "get_loss", lambda *a: losses.append(get_loss(*a)) or losses[-1])
    train(nlp, DEMO / "dev.pubtator", epochs=1)
    (plain, _), (perturbed, _) = losses
    assert perturbed > plain


def test_links_across_steps_in_a_protocol_of_any_length():
    nlp = pipeline(
        model=SMALL_MODELS["fast"], grouping="mention", segmentation="lines", max_distance=3
    )

    def protocol(n_steps):
        relations = [(2 * step, "acts_on", 2 * step + 1) for step in range(n_steps)]
        relations += [(2 * step, "makes", 2 * step + 3) for step in range(n_steps - 1)]
        return marked(nlp, "[Spin|Action] the [tube|Place]. Wait.\n" * n_steps, relations)

    train(nlp, [protocol(n_steps) for n_steps in (2, 5, 12)], epochs=60)
    result = nlp.evaluate(examples_of(nlp, [protocol(1500)]))
    assert (result["rel_f"], result["rel_intra_gold"], result["rel_inter_gold"]) == (1, 1500, 1499)


@pytest.mark.parametrize("use_gold_ents", [True, False])
def test_trains_beside_ner(use_gold_ents):
    nlp = pipeline(use_gold_ents=use_gold_ents)
    nlp.add_pipe("ner", first=True)
    docs = list(read(TRAIN, nlp))[:8]
    train(nlp, docs, epochs=60, annotates=[] if use_gold_ents else ["ner"])
    result = nlp.evaluate(examples_of(nlp, docs))
    assert result["rel_matched_by"] == "mentions"
    assert result["rel_f"] > 0.8


def test_seeds_and_dropout_take_effect():
    def run(**options):
        return predict(train(pipeline(threshold=0.0), TRAIN, epochs=1, **options))

    assert run(drop=0.3) == run(drop=0.3)
    assert run(drop=0.3) != run(drop=0.3, seed=1)
    assert run(drop=0.3) != run(drop=0.0)


def test_averaged_weights_are_used_saved_and_then_put_back(tmp_path):
    optimizer = Adam(0.005, use_averages=True)
    nlp = train(pipeline(threshold=0.0), TRAIN, epochs=2, optimizer=optimizer)
    last = predict(nlp)
    with nlp.use_params(optimizer.averages):
        averaged = predict(nlp)
        nlp.to_disk(tmp_path)
    assert predict(spacy.load(tmp_path)) == averaged != last == predict(nlp)


def test_an_untrained_component_says_so_also_after_saving(tmp_path):
    pipeline().to_disk(tmp_path)
    with pytest.raises(DocRelError, match="not trained.*spacy train"):
        spacy.load(tmp_path)("Some text")


def test_a_corpus_that_lost_its_relations_is_refused():
    nlp = pipeline()
    with pytest.raises(DocRelError, match="store_user_data=True"):
        train(nlp, list(DocBin(docs=read(TRAIN, nlp)).get_docs(nlp.vocab)), epochs=0)


def test_unannotated_documents_are_not_taken_for_negatives():
    nlp = pipeline()
    with pytest.warns(DocRelWarning, match="no relation annotation"):
        train(nlp, [marked(nlp, CASE, [(0, "CID", 1)])] + [marked(nlp, CASE)] * 5, epochs=30)
    assert len(nlp(marked(nlp, CASE))._.relations) == 1


def test_training_on_predicted_entities_needs_some():
    with pytest.raises(DocRelError, match="annotating_components"):
        train(pipeline(use_gold_ents=False), TRAIN, epochs=1)


def test_a_label_that_is_new_in_training_is_refused(model_dir):
    nlp = spacy.load(model_dir)
    with pytest.raises(DocRelError, match="treats"):
        nlp.update(examples_of(nlp, [marked(nlp, CASE, [(0, "treats", 1)])]))


def test_a_graph_past_the_limit_is_refused(trained):
    doc = trained.make_doc("word " * 300)
    doc.spans["mentions"] = [Span(doc, 0, end, "Chemical") for end in range(1, 300)]
    with pytest.raises(DocRelError, match="299 mentions overlap"):
        trained(doc)


def test_two_components_keep_each_others_relations_and_replace_their_own(model_dir):
    nlp = spacy.load(model_dir, config={"components.doc_relation.threshold": 0.0})
    eases = train(pipeline(threshold=0.0), [marked(nlp, CASE, [(0, "eases", 1)])], epochs=1)
    nlp.add_pipe("doc_relation", name="second", source=eases)
    doc = marked(nlp, CASE, [(1, "gold", 0)])
    labels = [sorted(relation.label for relation in nlp(doc)._.relations) for _ in range(2)]
    assert labels[0] == labels[1]
    assert set(labels[0]) == {"CID", "eases"}


def test_merged_and_sliced_docs_are_predicted_on_afresh(model_dir):
    nlp = spacy.load(model_dir, config={"components.doc_relation.threshold": 0.0})
    docs = [nlp(marked(nlp, CASE)) for _ in range(2)]
    with pytest.warns(UserWarning, match="user data"):
        merged = Doc.from_docs(docs)
    assert not has_relations(merged)
    assert triples(nlp(merged)) == triples(docs[0]) != []
    assert scores([nlp(merged[len(docs[0]) :].as_doc())]) == pytest.approx(scores(docs[1:]))


def test_a_model_from_a_newer_release_is_refused(trained, tmp_path):
    trained.to_disk(tmp_path)
    srsly.write_json(tmp_path / "doc_relation" / "cfg", {"version": 99})
    with pytest.raises(DocRelError, match="Upgrade"):
        spacy.load(tmp_path)
