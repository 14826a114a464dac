import re
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from spacy_docrel import read
from spacy_docrel.architectures import by_passage
from spacy_docrel.architectures.shim import shim_of
from spacy_docrel.document.annotation import Mention
from spacy_docrel.features import batching
from spacy_docrel.features.passages import MAX_NODES, find_passages
from spacy_docrel.formats.record import Record, to_doc

from ..helpers import (
    DEMO,
    SMALL_MODELS,
    TOK2VEC,
    examples_of,
    marked,
    pipeline,
    scores,
    train,
    triples,
)

FILLER = "It rained. " * 4
SALIENT = SMALL_MODELS["salient"] | {"max_sentences": 14}


def case(number, verb="caused"):
    return f"[Drug{number}|Chemical] {verb} [pain{number}|Disease]. {FILLER}"


@given(st.sampled_from(" \n"), st.lists(st.integers(0, 60), min_size=1, max_size=60))
def test_passages_cover_a_paragraph_and_all_its_sentences_up_to_two_apart(gap, counts):
    text = f"S{gap}" * len(counts)
    offsets = [(start, start + 1) for start in range(0, len(text), 2)]
    passages = find_passages(text, offsets, np.arange(len(counts)).repeat(counts), 40)
    in_order = [n for p in passages if not p.is_bridge for n in range(p.first, p.end)]
    assert in_order == list(range(len(counts)))
    assert all(sum(1 + 2 * n for n in counts[p.first : p.end]) <= MAX_NODES for p in passages)
    for first in range(len(counts) - 2):
        assert any(p.first <= first and first + 2 < p.end for p in passages)


@pytest.mark.parametrize("model", [SALIENT, SALIENT | {"encoder": TOK2VEC}], ids=["own", "tok2vec"])
def test_a_paragraph_of_a_long_text_scores_as_it_would_alone(model):
    nlp = train(pipeline(model=model, threshold=0.0), DEMO / "dev.pubtator", epochs=2)
    paragraphs = [case(number).strip() for number in range(200)]
    whole = nlp(marked(nlp, "\n\n".join(paragraphs)))
    found = {(r.head.text, r.tail.text): r for r in whole._.relations}
    for number in (0, 100, 199):
        (alone,) = nlp(marked(nlp, paragraphs[number]))._.relations
        relation = found[alone.head.text, alone.tail.text]
        assert relation.score == pytest.approx(alone.score, abs=1e-5)
        assert [s.text for s in relation.evidence] == [f"Drug{number} caused pain{number}."]


@pytest.mark.parametrize("gap", [" ", "\n", "\n\n"])
def test_neighbouring_sentences_are_compared_wherever_a_text_is_cut(gap):
    nlp = train(pipeline(model=SALIENT, threshold=0.0), DEMO / "dev.pubtator", epochs=0)
    pair = f"[Statrivan|Chemical] was begun.{gap}He had [myopathy|Disease]. "
    docs = (marked(nlp, "It rained. " * n + pair + FILLER * 4) for n in range(16))
    assert [len(doc._.relations) for doc in nlp.pipe(docs)] == [1] * 16


def test_a_bridge_also_scores_a_pair_that_a_passage_saw_only_from_afar():
    nlp = train(pipeline(model=SALIENT, threshold=0.0), DEMO / "dev.pubtator", epochs=1)
    bridge = "[Statrivan|Chemical] was begun.\n\nHe had [myopathy|Disease]."
    (found,) = nlp(
        marked(nlp, f"[Myopathy|Disease]. {FILLER[:-11]}{bridge} {FILLER * 4}")
    )._.relations
    (afar,) = nlp(marked(nlp, f"[Myopathy|Disease]. {FILLER[:-11]}{bridge[:31]}"))._.relations
    assert found.score > afar.score
    assert [s.text for s in found.evidence] == ["Statrivan was begun.", "He had myopathy."]


@pytest.mark.parametrize("listens", [False, True])
def test_trains_on_long_documents_where_one_passage_states_the_relation(listens):
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 32}
    nlp = pipeline(model=SALIENT | ({"encoder": listener} if listens else {}))
    if listens:
        nlp.add_pipe("tok2vec", config={"model": TOK2VEC}, first=True)
    eases = case(0, "eased") + "\n"
    docs = [
        marked(nlp, eases * 4, []),
        marked(nlp, eases * 3 + case(0), [(0, "CID", 1)]),
        marked(nlp, f"{case(0)}\n{eases * 3}", [(0, "CID", 1)]),
        marked(nlp, "", []),
    ]
    train(nlp, docs, epochs=50)
    assert nlp.evaluate(examples_of(nlp, docs))["rel_f"] == 1
    assert [s.text for s in nlp(docs[1])._.relations[0].evidence] == ["Drug0 caused pain0."]


def test_a_long_document_changes_nothing_for_the_others_in_its_batch():
    nlp = train(pipeline(model=SALIENT, threshold=0.0), DEMO / "dev.pubtator", epochs=1)
    docs = [marked(nlp, case(1) * 5), *read(DEMO / "dev.pubtator", nlp)]
    assert scores(nlp.pipe(docs)) == pytest.approx(scores(map(nlp, docs)), abs=1e-5)


@pytest.mark.parametrize("gap", [" and ", "、"])
def test_text_without_punctuation_is_cut_so_that_neighbours_are_still_compared(gap):
    nlp = train(pipeline(model=SALIENT, threshold=0.0), DEMO / "dev.pubtator", epochs=0)
    plain = gap.join(f"drug{n}{gap}pain{n}" for n in range(600))
    names = re.finditer(r"(drug)\d+|pain\d+", plain)
    mentions = [Mention(*name.span(), "Chemical" if name[1] else "Disease") for name in names]
    found = set(triples(nlp(to_doc(Record("a", plain, mentions), nlp))))
    assert {(f"drug{n}", "CID", f"pain{n}") for n in range(600)} <= found


def test_training_in_groups_gives_the_gradients_of_one_run(monkeypatch):
    nlp = train(pipeline(model=SALIENT), DEMO / "dev.pubtator", epochs=1)
    examples = examples_of(nlp, [marked(nlp, "\n".join(map(case, range(9))), [(0, "CID", 1)])])
    weights = shim_of(nlp.get_pipe("doc_relation").model).module.narrow.weight
    gradients = []
    for budget in (10_000, 60):
        monkeypatch.setattr(batching, "_WORDS_PER_BATCH", budget)
        weights.grad = None
        nlp.get_pipe("doc_relation").update(examples)
        gradients.append(weights.grad)
    torch.testing.assert_close(*gradients)


def test_a_group_that_is_run_again_to_learn_has_the_dropout_of_its_first_run():
    runs = []

    def forward(batch, is_train):
        runs.append(torch.rand(3).tolist())
        return None, lambda gradient: None

    batch = SimpleNamespace(layout=SimpleNamespace(pairs=torch.zeros(0)))
    _, backprop = by_passage._run_again_to_learn(forward, batch)
    by_passage._run_again_to_learn(forward, batch)
    backprop(None)
    assert runs[0] == runs[2] != runs[1]


def test_the_protocol_model_trains_in_windows_and_learns_a_link_across_their_border(monkeypatch):
    monkeypatch.setattr("spacy_docrel.features.passages._WINDOW_SENTENCES", 3)
    nlp = pipeline(model=SMALL_MODELS["fast"], grouping="mention", max_distance=1)
    text = f"Wait. Wait. [Spin|Action] it. Empty the [tube|Place]. {FILLER}"
    train(nlp, [marked(nlp, text, [(0, "on", 1)])], epochs=40)
    assert triples(nlp(marked(nlp, text))) == [("Spin", "on", "tube")]
