"""Each architecture and bundled pipeline, through each interface."""

import statistics
import subprocess
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed, load_config, load_model_from_config, minibatch

from scripts.corpora import ROOT, find_corpus
from spacy_docrel import load
from spacy_docrel.architectures.shim import shim_of
from spacy_docrel.features.batching import Batch, group_by_size, sizes_to_score
from spacy_docrel.formats.record import as_records
from spacy_docrel.pipeline.evaluating import with_gold_entities
from spacy_docrel.pipeline.loading import relation_component

from .dense import dense_forward
from .measure import Row, docrel, rate, save, save_texts, seconds

_TRAINING_DOCS = 100
_LOADING = """
import time, spacy
started = time.perf_counter()
import spacy_docrel
spacy_docrel.load({!r})
print(time.perf_counter() - started)
"""


def architecture(corpus: str, config: str, folder: Path, gpu_id: int) -> Iterator[Row]:
    """A model trains for a few steps only, since its speed does not depend on its accuracy."""
    nlp, training, test = _prepare(corpus, config)
    row = partial(Row, f"`{config}`", f"{corpus}, {len(test)}")
    yield row("train", _train(nlp, training))
    yield from (row(*result) for result in _predict(nlp, test))
    yield row("network alone", _network(nlp, test))
    nlp.to_disk(folder / "model")
    elapsed, memory = docrel(
        *("extract", folder / "model", save(test, folder / "in.xml")),
        *("-o", folder / "out.tsv", f"--gpu-id={gpu_id}"),
    )
    yield row("`docrel extract`", rate(len(test), elapsed), memory)


def dense_baseline(folder: Path, gpu_id: int) -> Iterator[Row]:
    nlp, training, test = _prepare("cdr", "document_graph_paper")
    network = shim_of(relation_component(nlp).model).module
    network.forward = partial(dense_forward, network)
    row = partial(Row, "the same, dense", f"cdr, {len(test[::5])}")
    yield row("train", _train(nlp, training))
    yield row("`nlp.pipe`", rate(len(test[::5]), seconds(lambda: list(nlp.pipe(test[::5])))))


def bundle(corpus: str, name: str, folder: Path, gpu_id: int) -> Iterator[Row]:
    loads = (
        subprocess.check_output([sys.executable, "-c", _LOADING.format(name)]) for _ in range(3)
    )
    yield Row(f"`{name}`", "", "import and load", f"{statistics.median(map(float, loads)):.2f} s")
    nlp, test = load(name), with_gold_entities(find_corpus(corpus).read("test"))
    row = partial(Row, f"`{name}`", f"{corpus}, {len(test)}")
    with nlp.select_pipes(enable="doc_relation"):
        yield from (row(*result) for result in _predict(nlp, test))
    row = partial(Row, f"`{name}`", f"{corpus}, {len(test)}, raw text")
    yield from (row(*result) for result in _predict(nlp, [doc.text for doc in test]))
    texts = save_texts((record.text for record in as_records(test)), folder / "in.jsonl")
    elapsed, memory = docrel("extract", name, texts, "-o", folder / "out.tsv", f"--gpu-id={gpu_id}")
    yield row("`docrel extract`", rate(len(test), elapsed), memory)


def _prepare(corpus: str, config: str) -> tuple[Language, list[Example], list[Doc]]:
    fix_random_seed(0)
    nlp = load_model_from_config(load_config(ROOT / "configs" / f"{config}.cfg"), auto_fill=True)
    training = [Example(nlp.make_doc(doc.text), doc) for doc in find_corpus(corpus).read("train")]
    nlp.initialize(lambda: training)
    return nlp, training, with_gold_entities(find_corpus(corpus).read("test"))


def _train(nlp: Language, examples: Sequence[Example]) -> str:
    optimizer = nlp.create_optimizer()
    # The first update sets up kernels and the optimizer's state.
    nlp.update(examples[-2:], sgd=optimizer)
    batches = minibatch(examples[:_TRAINING_DOCS], nlp.config["training"]["batcher"]["size"])
    return rate(_TRAINING_DOCS, seconds(lambda: [nlp.update(b, sgd=optimizer) for b in batches]))


def _predict(nlp: Language, inputs: Sequence[Doc | str]) -> Iterator[tuple[str, str]]:
    nlp(inputs[0])
    yield "`nlp.pipe`", rate(len(inputs), seconds(lambda: list(nlp.pipe(inputs))))
    median = statistics.median(seconds(partial(nlp, item)) for item in inputs)
    yield "`nlp(doc)`", f"{1000 * median:.0f} ms"


def _network(nlp: Language, docs: Sequence[Doc]) -> str:
    """From arrays to logits, which is the part that a GPU does."""
    component = relation_component(nlp)
    instances, schema = [*map(component.predictor.instance, docs)], component.learned.schema
    groups = group_by_size(sizes_to_score(instances))
    batches = [Batch.of([instances[position] for position in group], schema) for group in groups]
    component.model.predict(batches[0])
    return rate(len(docs), seconds(lambda: [component.model.predict(batch) for batch in batches]))
