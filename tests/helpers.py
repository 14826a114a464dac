import re
from pathlib import Path

import spacy
from spacy.tokens import Span
from spacy.training import Example
from spacy.util import fix_random_seed, minibatch
from thinc.api import Adam

from spacy_docrel import get_doc_id, get_relations, read

ROOT = Path(__file__).parent.parent
DEMO = ROOT / "assets" / "demo"
FIXTURES = Path(__file__).parent / "fixtures"
CASES = FIXTURES / "cases"

SMALL_ENCODER = {
    "@architectures": "spacy_docrel.BiLSTM.v1",
    "vectors": None,
    "spelling_width": 16,
    "width": 32,
    "embedding_dropout": 0.0,
    "word_dropout": 0.0,
}
TOK2VEC = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "width": 32,
    "depth": 2,
    "embed_size": 500,
    "window_size": 1,
    "maxout_pieces": 2,
    "subword_features": True,
    "pretrained_vectors": None,
}
SMALL_GRAPH = {
    "@architectures": "spacy_docrel.DocumentGraph.v1",
    "encoder": SMALL_ENCODER,
    "edge_width": 24,
}
SMALL_MODELS = {
    "graph": SMALL_GRAPH,
    "salient": {
        "@architectures": "spacy_docrel.SalientGraph.v1",
        "encoder": SMALL_ENCODER,
        "width": 24,
        "node_width": 16,
        "edge_width": 8,
    },
    "fast": {
        "@architectures": "spacy_docrel.FastContextAware.v1",
        "encoder": SMALL_ENCODER,
        "width": 24,
        "mention_width": 24,
    },
    "context_aware": {
        "@architectures": "spacy_docrel.ContextAware.v1",
        "encoder": SMALL_ENCODER | {"depth": 0},
        "width": 32,
    },
    "gp_gnn": {
        "@architectures": "spacy_docrel.GPGNN.v1",
        "encoder": SMALL_ENCODER | {"depth": 0},
        "width": 32,
    },
}


def pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("doc_relation", config={"model": SMALL_GRAPH, **config})
    return nlp


def marked(nlp, text, relations=None):
    """Make a Doc from text with `[mention|LABEL]` or `[mention|LABEL|ID]` in it.

    Relations are `(head, label, tail)`, with the mentions given by number.
    """
    plain, mentions = "", []
    for number, piece in enumerate(re.split(r"(?s)\[(.*?)\]", text)):
        if number % 2:
            piece, label, *kb_id = piece.split("|")
            mentions.append((len(plain), len(plain) + len(piece), label, *kb_id))
        plain += piece
    doc = nlp.make_doc(plain)
    spans = [doc.char_span(*mention) for mention in mentions]
    assert all(isinstance(span, Span) for span in spans)
    doc.ents = spans
    if relations is not None:
        doc._.relations = [(spans[head], label, spans[tail]) for head, label, tail in relations]
    return doc


def examples_of(nlp, source):
    docs = read(source, nlp) if isinstance(source, Path) else source
    return [Example(nlp.make_doc(doc.text), doc) for doc in docs]


def train(nlp, source, *, epochs, seed=0, optimizer=None, **update):
    fix_random_seed(seed)
    examples = examples_of(nlp, source)
    optimizer = optimizer or Adam(0.005, use_averages=False)
    nlp.initialize(lambda: examples, sgd=optimizer)
    for _ in range(epochs):
        for batch in minibatch(examples, 8):
            nlp.update(batch, sgd=optimizer, **update)
    return nlp


def triples(doc):
    return sorted((r.head.text, r.label, r.tail.text) for r in get_relations(doc))


def scores(docs):
    return {
        (doc.text, r.head.id, r.label, r.tail.id): r.score
        for doc in docs
        for r in get_relations(doc)
    }


def texts(docs):
    return {get_doc_id(doc): doc.text for doc in docs}
