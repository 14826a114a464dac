"""The scripts that make `biomed` and `cdr`, at the size of the demo."""

import random
from dataclasses import replace

import pytest
import safetensors.torch
import torch

from scripts import pretrain_shared
from scripts.biomed import stages
from scripts.biomed.corpora import SIDE_EFFECTS
from scripts.biomed.examples import example_of
from scripts.biomed.labels import CHEMICAL, CID, DISEASE, LABELS
from scripts.biomed.network import GRAPHS, JointModel, Lesson, MarkedModel
from scripts.biomed.pipelines import assemble
from scripts.biomed.teaching import labelled
from scripts.biomed.training import Share, train
from spacy_docrel import read
from spacy_docrel.architectures.pretrained import ENCODER, read_weights
from spacy_docrel.formats.record import from_doc

from ..helpers import DEMO, examples_of

CDR = {"cdr": GRAPHS["cdr"]}


@pytest.fixture(scope="module")
def records(blank):
    return [from_doc(doc) for doc in read(DEMO / "train.pubtator", blank)]


@pytest.fixture(scope="module")
def encoder(records, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pretraining")
    (folder / "text.txt").write_text("Velotrex caused hepatitis in an older man.\n" * 600)
    pretrain_shared.main([folder / "text.txt"], folder / "encoder.safetensors", width=32, steps=2)
    return safetensors.torch.load_file(folder / "encoder.safetensors")


def test_what_the_joint_model_learns_reaches_its_pipeline(records, encoder):
    random.seed(0)
    torch.manual_seed(0)
    examples = [example_of(record, [CHEMICAL, DISEASE], SIDE_EFFECTS) for record in records]
    recipe = replace(stages.BROAD, learn_rate=0.01, words_per_step=300, dropout=0.0, hiding=0.0)
    model = train(JointModel(encoder, CDR), {"cdr": [Share(examples, 25)]}, recipe, print)
    nlp = assemble(model, "cdr")
    scores = nlp.evaluate(examples_of(nlp, DEMO / "train.pubtator"))
    assert scores["ents_f"] > 0.9 and scores["rel_f"] > 0.6


def test_abstracts_get_the_mean_of_the_teachers_answers_in_any_order(records, encoder):
    teachers = [JointModel(encoder, CDR), MarkedModel(read_weights(ENCODER), "cdr")]
    first, second = (labelled(records, [teacher], "cdr") for teacher in teachers)
    both = labelled(records[::-1], teachers, "cdr")[::-1]
    for one, other, mean in zip(first, second, both, strict=True):
        assert mean.targets == pytest.approx((one.targets + other.targets) / 2, abs=1e-5)
        assert one.targets != pytest.approx(other.targets, abs=1e-5)


def test_what_a_corpus_does_not_mark_teaches_nothing(records, encoder):
    model = JointModel(encoder, CDR)
    lesson = Lesson([example_of(records[0], [CHEMICAL], SIDE_EFFECTS)], [0])
    layout = lesson.batch.layout
    words = model.read(model.embed(lesson.batch), layout)
    logits = {}
    heads = model.heads["cdr"]
    heads.ner.register_forward_hook(lambda *call: logits.update(ner=call[2][1]))
    heads.relations.register_forward_hook(lambda *call: logits.update(relations=call[2].logits))
    loss = heads(words, layout, lesson, torch.zeros(len(words), dtype=torch.bool))
    ner, relations = torch.autograd.grad(loss, [logits["ner"], logits["relations"]])
    assert ner.any(0).nonzero().flatten().tolist() == [0]
    assert relations.any(0).nonzero().flatten().tolist() == [LABELS.index(CID)]
