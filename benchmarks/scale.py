"""Long documents and large corpora. They are made by joining or repeating a test set."""

from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

import loky
from spacy.training import Example

from scripts.corpora import FULL_TEXT
from scripts.joined import join
from scripts.sources import fetch
from spacy_docrel import load, read
from spacy_docrel.formats.record import Record, to_doc
from spacy_docrel.formats.report import Report
from spacy_docrel.pipeline.loading import relation_component

from .measure import Row, docrel, peak_memory, rate, repeated, save, seconds, test_set


def full_text(folder: Path, gpu_id: int) -> Iterator[Row]:
    nlp = load("cdr")
    (doc,) = read(fetch(FULL_TEXT), nlp, report=Report())
    nlp("Lithium caused a tremor.")
    elapsed = seconds(lambda: relation_component(nlp)(doc))
    yield Row("`cdr`", "full text, entities given", "`nlp(doc)`", f"{elapsed:.2f} s")
    elapsed = seconds(lambda: nlp(doc.text))
    yield Row("`cdr`", "full text, raw", "`nlp(doc)`", f"{elapsed:.2f} s", peak_memory())


def long_document(
    corpus: str, name: str, n_words: int, task: str, folder: Path, gpu_id: int
) -> Iterator[Row]:
    nlp, record = load(name), _joined(corpus, n_words)
    doc, component = to_doc(record, nlp), relation_component(nlp)
    nlp("Add the lithium.")
    example = Example(nlp.make_doc(doc.text), doc)
    work = {
        "`nlp(doc)`": lambda: component(doc),
        "`nlp(text)`": lambda: nlp(doc.text),
        "train": lambda: component.update([example]),
    }
    size = f"{len(record.text.split()):,} words, {len({m[:2] for m in record.mentions}):,} mentions"
    yield Row(f"`{name}`", size, task, f"{seconds(work[task]):.2f} s", peak_memory())


def extraction(n_docs: int, is_raw: bool, folder: Path, gpu_id: int) -> Iterator[Row]:
    records = [Record(r.id, r.text) if is_raw else r for r in test_set("cdr")]
    corpus = save(repeated(records, n_docs), folder / "in.pubtator.gz")
    elapsed, memory = docrel(
        "extract", "cdr", corpus, "-o", folder / "out.tsv", f"--gpu-id={gpu_id}"
    )
    size = f"cdr, {n_docs:,}" + ", raw text" * is_raw
    task = f"`docrel extract`, {loky.cpu_count()} cores"
    yield Row("`cdr`", size, task, rate(n_docs, elapsed), memory)


def conversion(n_docs: int, folder: Path, gpu_id: int) -> Iterator[Row]:
    pubtator = save(repeated(test_set("cdr"), n_docs), folder / "in.pubtator")
    for title, *arguments in (
        ("PubTator to `.spacy`", pubtator, "-o", folder / "out.spacy"),
        ("PubTator to BioC XML", pubtator, "-o", folder / "out.xml"),
        (
            "BioC XML to Label Studio",
            folder / "out.xml",
            "-o",
            folder / "ls.json",
            "--to=label-studio",
        ),
        ("Label Studio to TSV", folder / "ls.json", "-o", folder / "out.tsv"),
    ):
        elapsed, memory = docrel("convert", *arguments)
        yield Row("", f"cdr, {n_docs:,}", f"`docrel convert`, {title}", f"{elapsed:.0f} s", memory)
    elapsed, memory = docrel("graph", pubtator, "-o", folder / "out.graphml")
    yield Row("", f"cdr, {n_docs:,}", "`docrel graph`", f"{elapsed:.0f} s", memory)


def _joined(corpus: str, n_words: int) -> Record:
    records = list(repeated(test_set(corpus), n_words))
    sizes = accumulate(len(record.text.split()) for record in records)
    return join(records[: next(n for n, size in enumerate(sizes, 1) if size >= n_words)], "\n")
