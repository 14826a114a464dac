"""The scripts that make the bundled pipelines, at the size of the demo."""

import random
from dataclasses import replace

import pytest
import torch

from scripts.biomed import models, stages
from scripts.biomed.corpora import CORPORA, SIDE_EFFECTS
from scripts.biomed.denials import take_back
from scripts.biomed.examples import example_of
from scripts.biomed.labels import CHEMICAL, CID, DISEASE, LABELS, NEGATIVE
from scripts.biomed.pipelines import assemble, bundled
from scripts.distilling.lessons import Lesson
from scripts.distilling.teaching import labelled, reconsidered, tagged
from scripts.distilling.training import Share, train
from scripts.wetlab.variations import names_in, parts, renamed
from spacy_docrel import load, read
from spacy_docrel.formats.record import Record, from_doc, to_doc
from spacy_docrel.nn.loss import span_targets

from ..helpers import DEMO, examples_of, marked

TYPES = [CHEMICAL, DISEASE]


@pytest.fixture(scope="module")
def records(blank):
    return [from_doc(doc) for doc in read(DEMO / "train.pubtator", blank)][:12]


def as_examples(record):
    return [example_of(record, TYPES, SIDE_EFFECTS)]


def test_what_a_student_learns_reaches_its_pipeline(records, blank, monkeypatch):
    random.seed(0)
    torch.manual_seed(0)
    monkeypatch.setitem(models.STUDENTS, "cdr", (32, 32, models.GRAPH | {"width": 16}))
    examples = [own for record in records for own in as_examples(record)]
    recipe = replace(stages.DISTILLING, learn_rate=0.01, words_per_step=200, dropout=0, hiding=0)
    model = train(models.student("cdr"), {"cdr": [Share(examples, 40)]}, recipe, print)
    nlp = assemble(model, "cdr")
    scores = nlp.evaluate(examples_of(nlp, DEMO / "train.pubtator")[:12])
    assert scores["ents_f"] > 0.9 and scores["rel_f"] > 0.6
    (found,) = tagged([records[0].text], model, {"cdr": TYPES})["cdr"]
    assert [m[:2] for m in found.mentions] == [
        (e.start_char, e.end_char) for e in nlp(found.text).ents
    ]


@pytest.mark.parametrize(("name", "label"), [("cdr", "CID"), ("biomed", "cause")])
def test_a_bundle_as_a_teacher_gives_the_scores_of_its_pipeline(records, name, label):
    nlp = load(name, exclude=("ner", "linker"))
    predictor = nlp.get_pipe("doc_relation").predictor
    (scored,) = predictor.score_pairs([predictor.instance(to_doc(records[0], nlp))])
    (example,) = labelled(records[:1], {bundled(name, "cdr"): 1}, "cdr", as_examples)
    rows = scored.instance.pair_rows(example.instance.pairs)
    expected = scored.scores[rows, nlp.get_pipe("doc_relation").labels.index(label)]
    assert len(rows) and example.targets[:, LABELS.index(CID)] == pytest.approx(expected, abs=1e-4)


def test_abstracts_get_the_weighted_answers_of_the_teachers_in_any_order(records):
    first, second = models.student("cdr"), models.GraphTeacher("cdr")

    def answers(own, teachers):
        examples = labelled(own, teachers, "cdr", as_examples)
        return {tuple(example.instance.words): example.targets for example in examples}

    one, other = answers(records, {first: 1}), answers(records, {second: 1})
    both = answers(records[::-1], {first: 0.25, second: 0.75})
    assert len(both) == len(records)
    for words, mixed in both.items():
        assert mixed == pytest.approx(0.25 * one[words] + 0.75 * other[words], abs=1e-5)
        assert one[words] != pytest.approx(other[words], abs=1e-5)


def test_a_relation_is_taken_back_only_where_it_is_denied(hub, blank):
    sentence = "[Zinc|Chemical] {} effective against [gout|Disease]."
    texts = [sentence.format(verb) for verb in ("was not", "is not toxic, and was", "was")]
    records = [from_doc(marked(blank, text)) for text in texts]
    examples = [example_of(own, TYPES, CORPORA["biored"].questions) for own in records]
    for example in examples:
        example.targets[:, LABELS.index(NEGATIVE)] = 0.9
    assert [own is examples[0] for own in take_back(examples)] == [True]
    assert [own.targets.max() for own in examples] == pytest.approx([0, 0.9, 0.9], abs=0.05)


def test_what_a_corpus_does_not_mark_teaches_nothing(records):
    model, logits = models.student("cdr"), {}
    lesson = Lesson.of([example_of(records[0], [CHEMICAL], SIDE_EFFECTS)], model.spell)
    words, heads = model.encode(lesson), model.heads["cdr"]
    heads.ner.register_forward_hook(lambda *call: logits.update(ner=call[2][1]))
    heads.relations.register_forward_hook(lambda *call: logits.update(relations=call[2].logits))
    loss = heads(words, lesson, torch.zeros(len(words), dtype=torch.bool))
    ner, relations = torch.autograd.grad(loss, [logits["ner"], logits["relations"]])
    assert ner.any(0).nonzero().flatten().tolist() == [0]
    assert relations.any(0).nonzero().flatten().tolist() == [LABELS.index(CID)]


def test_the_parts_of_a_protocol_keep_their_annotation(blank):
    random.seed(0)
    relations = [(2 * step, "Acts-on", 2 * step + 1) for step in range(40)]
    record = from_doc(marked(blank, "[Add|Action] [salt|Reagent].\n" * 40, relations))
    cut = parts(record)
    ends = [
        [own.text[slice(*end.mentions[0])] for end in (relation.head, relation.tail)]
        for own in cut
        for relation in own.relations
    ]
    assert len(cut) > 2 and ends == 40 * [["Add", "salt"]]
    names = names_in([record]) | {"Reagent": ["agar"]}
    assert {renamed(record, names).text for _ in range(20)} == {record.text, 40 * "Add agar.\n"}


def test_one_pass_gives_the_teachers_relations_and_their_guesses_at_mentions(records):
    teacher = bundled("cdr", "cdr")
    examples = [own for record in records[:3] for own in as_examples(record)]
    halves = reconsidered(examples, {teacher: 0.5}, "cdr")
    wholes = labelled(records[:3], {teacher: 1}, "cdr", as_examples)
    found = tagged([own.text for own in records[:3]], teacher, {"cdr": TYPES})["cdr"]
    targets = {tuple(own.instance.words): own.targets for own in wholes}
    for own in halves:
        assert 2 * own.targets == pytest.approx(targets[tuple(own.instance.words)], abs=1e-4)
    guessed = {
        (own.instance.word_places[first, 0], own.instance.word_places[end - 1, 1], TYPES[kind])
        for own in halves
        for first, end, kind in own.guesses.spans[own.guesses.chances > 0.4]
    }
    (bare,) = reconsidered(as_examples(Record("", "It rained.", [], [])), {teacher: 1}, "cdr")
    assert not len(bare.targets)
    assert guessed and guessed <= {m[:3] for record in found for m in record.mentions}


def test_the_chances_of_mentions_add_up():
    gold, chances = torch.tensor([[0, 2, 0], [0, 2, 0], [1, 2, 0]]), torch.tensor([0.25, 0.5, 0.5])
    spans = torch.tensor([[0, 1], [0, 2], [1, 2]])
    words_then_spans = span_targets(spans, gold, 3, 1, chances)[:, 0].tolist()
    assert words_then_spans == [0.75, 1, 0, 0, 0.75, 0.5]
