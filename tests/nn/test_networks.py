"""Each network against a plain transcription of its equations."""

import random
from itertools import permutations

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_docrel.document.reader import DocReader
from spacy_docrel.features.batching import Batch
from spacy_docrel.features.instances import make_instance
from spacy_docrel.features.schema import Schema
from spacy_docrel.nn.encoders import shared_encoder
from spacy_docrel.nn.encoders.context_encoder import STATE_GAIN, ContextEncoder
from spacy_docrel.nn.encoders.noise import Noise
from spacy_docrel.nn.encoders.shared_encoder import SharedEncoder
from spacy_docrel.nn.graph import walk
from spacy_docrel.nn.graph.document_graph import DocumentGraph
from spacy_docrel.nn.graph.salient_graph import SalientGraph
from spacy_docrel.nn.loss import relation_loss
from spacy_docrel.nn.lstm import BiLSTM
from spacy_docrel.nn.pairs import marked_lstm
from spacy_docrel.nn.pairs.context_aware import ContextAware
from spacy_docrel.nn.pairs.fast_context_aware import FastContextAware
from spacy_docrel.nn.pairs.gp_gnn import GPGNN
from spacy_docrel.nn.span_finder import SpanFinder

from ..helpers import marked
from . import plain_networks
from .dense_graph import dense_logits

SCHEMA = Schema(["r", "s"], ["a", "b"], [("a", "b", None, None), ("b", "b", None, None)])
SIZES = {"word_width": 6, "n_entity_types": 2, "n_labels": 2}
PAPER = {
    "edge_width": 5,
    "edge_types": ["MM", "ME", "MS", "ES", "SS"],
    "complete": False,
    "rgcn_layers": 2,
    "aggregation": "sum",
    "residual": False,
    "walk_steps": 4,
    "beta": 0.8,
    "normalize": False,
}


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(walk, "_CHUNK", 50)
    monkeypatch.setattr(marked_lstm, "_WORDS_PER_CHUNK", 50)


def random_batch(nlp, grouping, reach=None):
    rng = random.Random(0)
    words = ["so", "and", "[x|A|1]", "[y z|A|2]", "[u|B|3]", "[v|B|4]"]
    texts = [
        "\n".join(" ".join(rng.choices(words, k=rng.randint(1, 6))) for _ in range(n))
        for n in (4, 1, 3)
    ]
    schema = Schema(
        SCHEMA.labels, SCHEMA.entity_types, [(h, t, reach, reach) for h, t, *_ in SCHEMA.type_pairs]
    )
    reader = DocReader(grouping=grouping, segmentation="lines")
    contents = (reader.content(marked(nlp, text)) for text in texts)
    return Batch([make_instance(content, reader, schema) for content in contents], 2, 2)


def assert_same_values_and_gradients(net, batch, plain):
    torch.manual_seed(0)
    net.double()
    for weights in net.parameters():
        torch.nn.init.normal_(weights, std=0.4)
    words = torch.randn(len(batch.vocabulary[1]), 6, dtype=torch.double, requires_grad=True)
    by_doc = zip(words.split([len(i.words) for i in batch.instances]), batch.instances, strict=True)
    expected = torch.cat(
        [plain(net, own, instance) for own, instance in by_doc if len(instance.pairs)]
    )
    actual = net(words, batch.layout).logits.double()
    assert len(actual) > 5
    torch.testing.assert_close(actual, expected, rtol=1e-5, atol=1e-6)
    direction, inputs = torch.randn_like(actual), [words, *net.parameters()]
    gradients = [
        torch.autograd.grad(out, inputs, direction, materialize_grads=True)
        for out in (actual, expected)
    ]
    assert gradients[0][0].abs().max() > 0
    torch.testing.assert_close(*gradients, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"normalize": True},
        {"normalize": True, "residual": True, "aggregation": "mean", "walk_steps": 2},
        {"rgcn_layers": 0},
        {"complete": True},
        {"walk_steps": 1},
        *(
            {"edge_types": sorted(set(PAPER["edge_types"]) - {name})}
            for name in PAPER["edge_types"]
        ),
    ],
    ids=str,
)
def test_document_graph(blank, settings):
    net = DocumentGraph(**SIZES, **PAPER | settings)
    assert_same_values_and_gradients(net, random_batch(blank, "entity"), dense_logits)


@pytest.mark.parametrize("reader_width", [0, 4])
def test_salient_graph(blank, reader_width):
    sizes = {"width": 8, "node_width": 4, "edge_width": 5, "rgcn_layers": 1, "walk_steps": 2}
    sizes |= {"reader_width": reader_width, "head_reader_width": reader_width}
    net = SalientGraph(**SIZES, **sizes, statements=True, salience=True, rival_layers=2)
    net.salience.project.register_forward_pre_hook(lambda _, inputs: inputs[0].double())
    batch = random_batch(blank, "entity")
    assert_same_values_and_gradients(net, batch, plain_networks.salient_graph)


@pytest.mark.parametrize("grouping", ["mention", "entity"])
def test_fast_context_aware(blank, grouping):
    net = FastContextAware(**SIZES, width=8, mention_width=6, depth=2)
    batch = random_batch(blank, grouping, 1)
    assert_same_values_and_gradients(net, batch, plain_networks.fast_context_aware)


def test_span_finder(blank):
    torch.manual_seed(0)
    net, batch = SpanFinder(word_width=6, n_labels=2, width=4), random_batch(blank, "mention")
    torch.nn.init.normal_(net.inside.weight, std=4)
    sizes = [len(instance.words) for instance in batch.instances]
    words, insides, expected = 3 * torch.randn(sum(sizes), 6), [], {}
    for own, instance in zip(words.split(sizes), batch.instances, strict=True):
        inside, spans = plain_networks.span_finder(net, own, instance)
        start = sum(map(len, insides))
        kept = (span for span in spans if (inside[slice(*span)].amax(1) > -3.5).all())
        expected |= {(start + a, start + b): spans[a, b] for a, b in kept}
        insides.append(inside)
    spans, logits = net(words, batch.layout)
    assert 0 < (torch.cat(insides).amax(1) > -3.5).sum() < len(words)
    assert [*map(tuple, spans.tolist())] == list(expected)
    torch.testing.assert_close(logits, torch.cat([*insides, torch.stack([*expected.values()])]))


@pytest.mark.parametrize("is_shared", [False, True])
def test_the_pretrained_encoders(blank, is_shared):
    torch.manual_seed(0)
    batch, sizes = random_batch(blank, "entity"), {"n_vectors": 9, "vector_width": 4, "width": 6}
    noise = Noise(0.1, 0.1, 0.1)
    net = (
        SharedEncoder(**sizes, depth=2, noise=noise)
        if is_shared
        else ContextEncoder(**sizes, n_entity_types=2, noise=noise)
    )
    net.eval().lexicon.vectors.random_(-9, 9)
    layout, rows = batch.layout, torch.as_tensor(batch.vocabulary[1])
    features = torch.randint(9, (len(batch.vocabulary[0]), 3))
    words = net.lexicon(features[rows, 0], features[rows, 1:])
    for (start, end), kind in zip(layout.mention_words, layout.mention_type, strict=True):
        for word in () if is_shared else range(start, end):
            words[word] += net.types.weight[2 * kind + (word == start)]
    expected = []
    for sentence in words.split(layout.sentence_lengths.tolist()):
        states = plain_networks.bilstm(net.first if is_shared else net.lstm, sentence)
        if is_shared:
            states = states + plain_networks.bilstm(net.second, states)
        gain = shared_encoder.STATE_GAIN if is_shared else STATE_GAIN
        expected.append(net.norm(sentence + gain * states))
    with torch.inference_mode():
        torch.testing.assert_close(
            net(features, rows, torch.zeros(()), layout), torch.cat(expected)
        )


def read_with_markers(encoder, words, instance, head, tail):
    sentence = torch.arange(len(words)).split(instance.sentence_lengths.tolist())[
        instance.mention_sentence[head]
    ]
    inside = [
        (start <= sentence) & (sentence < end)
        for start, end in instance.mention_words[[head, tail]]
    ]
    rows = torch.cat([words[sentence], encoder.markers(inside[0] + 2 * inside[1])], dim=1)
    forwards, backwards = encoder.lstm.layers[0]
    return torch.cat([forwards(rows)[0][-1], backwards(rows.flip(0))[0][-1]])


def plain_context_aware(net, words, instance):
    values = torch.stack(
        [read_with_markers(net.encoder, words, instance, *pair) for pair in instance.pairs]
    )
    sentences = instance.mention_sentence[instance.pairs[:, 0]]
    rows = []
    for target, value in enumerate(values):
        others = values[
            [n for n, s in enumerate(sentences) if s == sentences[target] and n != target]
        ]
        rows.append(torch.cat([value, (others @ net.query(value)).softmax(0) @ others]))
    return net.classifier(torch.stack(rows))


def plain_gp_gnn(net, words, instance):
    width, rows = net.node_width, []
    for head, tail in instance.pairs.tolist():
        nodes = [
            n
            for n, s in enumerate(instance.mention_sentence)
            if s == instance.mention_sentence[head]
        ]
        matrices = {
            edge: net.transitions(read_with_markers(net.encoder, words, instance, *edge)).view(
                2, width, width
            )
            for edge in permutations(nodes, 2)
        }
        states = {node: words.new_zeros(width) for node in nodes}
        states[head][: width // 2] = states[tail][width // 2 :] = 1
        products = []
        for layer in range(2):
            states = {
                i: sum((matrices[i, j][layer] @ states[j]).relu() for j in nodes if j != i)
                for i in nodes
            }
            products.append(torch.layer_norm(states[head] * states[tail], [width]))
        rows.append(torch.cat(products))
    return net.classifier(torch.stack(rows))


def test_context_aware(blank):
    assert_same_values_and_gradients(
        ContextAware(**SIZES, width=8), random_batch(blank, "mention", 0), plain_context_aware
    )


def test_gp_gnn(blank):
    assert_same_values_and_gradients(
        GPGNN(**SIZES, width=8, node_width=4), random_batch(blank, "mention", 0), plain_gp_gnn
    )


@given(st.lists(st.integers(0, 40), min_size=1, max_size=30).filter(any))
def test_padding_never_reaches_the_lstm_states(lengths):
    torch.manual_seed(0)
    lstm, rows = BiLSTM(input_width=3, width=4), torch.randn(sum(lengths), 3)
    forwards, backwards = lstm.layers[0]
    expected = [
        torch.cat([forwards(own)[0], backwards(own.flip(0))[0].flip(0)], dim=1)
        for own in rows.split(lengths)
        if len(own)
    ]
    torch.testing.assert_close(lstm(rows, torch.tensor(lengths)), torch.cat(expected))


@given(st.lists(st.integers(0, 12), min_size=1, max_size=40).filter(any), st.integers(1, 2))
def test_predicting_from_a_table_of_words_gives_the_states_of_training(lengths, depth):
    torch.manual_seed(0)
    lstm, table = BiLSTM(input_width=3, width=4, depth=depth), 3 * torch.randn(7, 3)
    word_rows, lengths = torch.randint(7, (sum(lengths),)), torch.tensor(lengths)
    expected = lstm(table[word_rows], lengths)
    with torch.inference_mode():
        torch.testing.assert_close(lstm(table, lengths, word_rows), expected)


@settings(max_examples=6)
@given(st.lists(st.integers(4, 8), min_size=50, max_size=60))
def test_many_sequences_at_once_give_the_gradients_of_torch(lengths):
    torch.manual_seed(0)
    lstm = BiLSTM(input_width=3, width=4).double()
    rows = torch.randn(sum(lengths), 3, dtype=torch.float64, requires_grad=True)
    forwards, backwards = lstm.layers[0]
    expected = [
        torch.cat([forwards(own)[0], backwards(own.flip(0))[0].flip(0)], dim=1)
        for own in rows.split(lengths)
    ]
    gradients = [
        torch.autograd.grad(states.sin().sum(), [rows, *lstm.parameters()])
        for states in (lstm(rows, torch.tensor(lengths)), torch.cat(expected))
    ]
    torch.testing.assert_close(*gradients)


def test_the_loss_has_a_term_for_each_label_and_one_for_the_choice_among_them():
    logits, targets = torch.tensor([[2.0, -1], [0.5, 3]]), torch.tensor([[1.0, 0], [0, 0]])
    chances = logits.sigmoid() * targets + (1 - logits.sigmoid()) * (1 - targets)
    expected = -chances.log().sum() - logits[0].softmax(0)[0].log()
    torch.testing.assert_close(relation_loss(logits, targets), expected)
