"""The networks of the bundled pipelines as their descriptions read: one document, with loops."""

import math
from itertools import product

import torch
from torch.nn import functional

from spacy_docrel.nn.distance import N_BUCKETS, distance_buckets
from spacy_docrel.nn.pairs.pair_context import N_HEADS
from spacy_docrel.nn.span_finder import MAX_WORDS

from .dense_graph import dense_inference


def bucket(distance):
    return distance_buckets(torch.tensor(int(distance)))


def bilstm(module, rows):
    forwards, backwards = module.layers[0]
    return torch.cat([forwards(rows)[0], backwards(rows.flip(0))[0].flip(0)], dim=1)


def attend(values, affinity):
    """Each head weighs its own part of the width."""
    if not len(values):
        return values.new_zeros(values.shape[1])
    heads = zip(values.chunk(N_HEADS, dim=1), affinity.softmax(0).T, strict=True)
    return torch.cat([weights @ part for part, weights in heads])


def mention_pairs(instance):
    """For each candidate pair, each mention of its head with each of its tail."""
    mentions = [(instance.mention_entity == e).nonzero()[0] for e in range(len(instance.entities))]
    return [[*product(mentions[head], mentions[tail])] for head, tail in instance.pairs]


def fast_context_aware(net, words, instance):
    spans, types = instance.mention_words, instance.entity_type[instance.mention_entity]
    mentions = [torch.cat([words[a], words[b - 1], words[a:b].mean(0)]) for a, b in spans]
    mentions = net.mention_norm(net.mentions(torch.stack(mentions)) + net.types.weight[types])
    pairs = [pair for own in mention_pairs(instance) for pair in own]

    def ends(rows, head, tail):
        return rows[head].chunk(2)[0], rows[tail].chunk(2)[1]

    def position(head, tail):
        first, last = sorted((head, tail))
        spelled = [
            [instance.words[spans[m][0]], instance.words[spans[m][1] - 1]] for m in (head, tail)
        ]
        measures = [
            max(spans[last][0] - spans[first][1] + 1, 0),
            last - first,
            instance.mention_sentence[last] - instance.mention_sentence[first],
            *(1 + sum(types[first + 1 : last] == types[end]) for end in (head, tail)),
            (spelled[0][0] == spelled[1][0]) + 2 * (spelled[0][1] == spelled[1][1]),
        ]
        table, sign = net.positions.measures.split(N_BUCKETS), 1 if tail > head else -1
        by_type = net.positions.type_pairs[2 * (types[head] * 2 + types[tail]) + (tail > head)]
        return by_type + sum(own[bucket(sign * m)] for own, m in zip(table, measures, strict=True))

    values = [
        sum(ends(net.ends(mentions), *pair))
        + math.prod(ends(net.factors(mentions), *pair))
        + position(*pair)
        for pair in pairs
    ]
    values = net.norm(torch.stack(values).relu())
    for layer in net.layers:
        pooled = []
        for side, affinity in enumerate(layer.attention(values).chunk(2, dim=1)):
            rows = [[n for n, p in enumerate(pairs) if p[side] == m] for m in range(len(mentions))]
            pooled.append(torch.stack([attend(values[own], affinity[own]) for own in rows]))
        news = layer.gather(torch.cat([mentions, *pooled], dim=1)).relu()
        mentions = layer.mention_norm(mentions + news + bilstm(layer.lstm, news))
        sent = layer.to_pairs(torch.cat([mentions, *pooled], dim=1))
        received = torch.stack([sum(ends(sent, *pair)) for pair in pairs])
        values = layer.norm(values + layer.output((layer.hidden(values) + received).relu()))
    sizes = [len(own) for own in mention_pairs(instance)]
    return torch.stack([own.logsumexp(0) for own in net.classifier(values).split(sizes)])


def statement(net, words, instance, head, tail):
    (a, after_a), (b, after_b) = instance.mention_words[[head, tail]]
    sentences, last = instance.mention_sentence[[head, tail]], len(instance.sentence_lengths) - 1
    mentions = torch.stack(
        [torch.cat([words[a], words[after_a - 1]]), torch.cat([words[b], words[after_b - 1]])]
    )
    ends, factors = (own.view(4, -1)[[0, 3]] for own in (net.ends(mentions), net.factors(mentions)))
    places = [0 if sentence == 0 else 2 if sentence == last else 1 for sentence in sentences]
    value = (
        ends.sum(0) + factors.tanh().prod(0) + net.places.weight[[places[0], places[1] + 3]].sum(0)
    )
    if sentences[0] != sentences[1]:
        apart = net.distances.weight[N_BUCKETS + bucket(sentences[1] - sentences[0])]
        return net.output((value + apart).relu())
    around = range(*instance.sentence_starts[[sentences[0], sentences[0] + 1]])
    affinity = [
        net.word_affinity(words[word])
        + net.offsets.weight[bucket(word - a)]
        + net.offsets.weight[N_BUCKETS + bucket(word - b)]
        + net.between * bool(min(a, b) < word < max(a, b))
        for word in around
    ]
    context = attend(net.word_values(words[list(around)]), torch.stack(affinity))
    if reader := net.head_reader:
        marks = [N_BUCKETS if a <= word < after_a else int(bucket(word - a)) for word in around]
        marked = reader.narrow(words[list(around)]) + reader.distances.weight[marks]
        states = bilstm(reader.lstm, marked)[[own - around[0] for own in (b, after_b - 1, a)]]
        context = context + reader.output(4 * states.flatten())
    return net.output((value + net.distances.weight[bucket(b - a)] + context).relu())


def salience(instance, entity):
    def mentions(own):
        return (instance.mention_entity == own).nonzero()[0]

    def name(own):
        return {
            word for a, b in instance.mention_words[mentions(own)] for word in instance.words[a:b]
        }

    peers = (instance.entity_type == instance.entity_type[entity]).nonzero()[0]
    count, counts = len(mentions(entity)), [len(mentions(peer)) for peer in peers]
    before, last = instance.mention_sentence[mentions(entity)], len(instance.sentence_lengths) - 1
    shared = [(len(name(entity) & name(p)), len(name(p))) for p in peers if p != entity] or [(0, 1)]
    return [
        *(math.log(count), count == 1, math.log(len(peers))),
        *(1 / (1 + sum(own > count for own in counts)), count / sum(counts)),
        *(0 in before, 1 in before, last in before, max(before) >= last - 1),
        *(max(before) / max(last, 1), -min(before) / max(last, 1)),
        *(max(n / len(name(entity)) for n, _ in shared), max(n / size for n, size in shared)),
    ]


def read_mentions(reader, words, instance):
    words = reader.narrow(words)
    for (start, end), entity in zip(instance.mention_words, instance.mention_entity, strict=True):
        words[start:end] += reader.types.weight[instance.entity_type[entity]]
    sentences = words.split(instance.sentence_lengths.tolist())
    return words + 3 * torch.cat([bilstm(reader.lstm, own) for own in sentences])


def salient_graph(net, words, instance):
    if net.reader is not None:
        words = read_mentions(net.reader, words, instance)
    nodes, edges = dense_inference(net.graph, net.narrow(words) / 2, instance)
    values, stated = [], []
    for (head, tail), edge, pairs in zip(
        instance.pairs, edges, mention_pairs(instance), strict=True
    ):
        statements = torch.stack(
            [statement(net.statements, words, instance, *own) for own in pairs]
        )
        n_shared = sum(len(set(instance.mention_sentence[list(own)])) == 1 for own in pairs)
        features = [*salience(instance, head), *salience(instance, tail)]
        features = words.new_tensor([*features, math.log1p(n_shared), n_shared > 0])
        ends = net.from_nodes(nodes[head]).chunk(2)[0] + net.from_nodes(nodes[tail]).chunk(2)[1]
        prominence = 3 * net.salience.project(features - 0.5)
        values.append(net.from_edges(edge) + ends + statements.logsumexp(0) + prominence)
        stated.append(net.direct(statements).logsumexp(0))
    values = torch.stack(values)
    for layer in net.rivals:
        normed, rows = layer.norm(values), []
        for own, (head, tail) in zip(normed, instance.pairs, strict=True):
            rivals = instance.pairs[:, 0] == head, instance.pairs[:, 1] == tail, slice(None)
            parts = zip(rivals, layer.attention(normed).chunk(3, dim=1), strict=True)
            rows.append(
                torch.cat([own, *(attend(normed[r], affinity[r]) for r, affinity in parts)])
            )
        values = values + layer.output(layer.hidden(torch.stack(rows)).relu())
    return net.classifier(values) + torch.stack(stated) - 1


def span_finder(net, words, instance):
    """Return the logits of the words, and those of every span within a sentence."""
    narrow, names = net.narrow(words), [word.lower() for word in instance.words]
    namesakes = [narrow[[own == name for own in names]].mean(0) for name in names]
    hidden = functional.gelu(narrow + net.namesakes(torch.stack(namesakes)))
    spans = {}
    for sentence in torch.arange(len(words)).split(instance.sentence_lengths.tolist()):
        padded = functional.pad(hidden[sentence], (0, 0, 1, 1))
        rows = torch.cat([words[sentence], padded[:-2], padded[1:-1], padded[2:]], dim=1)
        starts, ends, middles = net.parts(rows).chunk(3, dim=1)
        for a, b in product(range(len(sentence)), repeat=2):
            if 0 <= b - a < MAX_WORDS:
                value = starts[a] + ends[b] + middles[a : b + 1].mean(0)
                value = functional.gelu(value + net.lengths.weight[b - a + 1])
                spans[int(sentence[a]), int(sentence[b]) + 1] = net.classifier(value)
    return net.inside(hidden), spans
