"""Long documents and large corpora. Most are made by joining or repeating a test set."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import median

import loky
from spacy.training import Example

from scripts.biomed.corpora import SOURCES
from scripts.corpora import FULL_TEXT
from scripts.joined import join
from scripts.sources import fetch
from spacy_docrel import load, read
from spacy_docrel.formats.files.source import ReadOptions
from spacy_docrel.formats.inputs import read_documents
from spacy_docrel.formats.record import Record, as_records, to_doc
from spacy_docrel.formats.report import Report
from spacy_docrel.pipeline.loading import relation_component

from .measure import Row, docrel, peak_memory, rate, repeated, save, save_texts, seconds, test_set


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


def start_to_exit(folder: Path, gpu_id: int) -> Iterator[Row]:
    text = save_texts([test_set("cdr")[0].text], folder / "in.jsonl")
    importing = partial(subprocess.run, [sys.executable, "-c", "import spacy"], check=True)
    for name in ("cdr", "biomed"):
        extra = median(
            _extract(name, text, folder, gpu_id)[0] - seconds(importing) for _ in range(3)
        )
        yield Row(f"`{name}`", "one abstract", "`extract`, over `import spacy`", f"{extra:.1f} s")


def extraction(is_raw: bool, folder: Path, gpu_id: int) -> Iterator[Row]:
    """The articles all differ, since repeated ones would stay in the caches."""
    export = fetch(SOURCES["distant/pubtator3.jsonl"])
    texts = [own.text for own in as_records(read_documents([export], ReadOptions(), Report()))]
    corpus = save_texts(texts, folder / "in.jsonl") if is_raw else export
    row = partial(Row, "`cdr`", f"PubTator3, {len(texts):,}" + ", raw text" * is_raw)
    for n_workers in sorted({1, loky.cpu_count()}):
        elapsed, memory = _extract("cdr", corpus, folder, gpu_id, f"--workers={n_workers}")
        yield row(f"`docrel extract --workers {n_workers}`", rate(len(texts), elapsed), memory)


def large_extraction(n_docs: int, folder: Path, gpu_id: int) -> Iterator[Row]:
    corpus = save(repeated(test_set("cdr"), n_docs), folder / "in.pubtator.gz")
    elapsed, memory = _extract("cdr", corpus, folder, gpu_id)
    yield Row("`cdr`", f"cdr, {n_docs:,}", "`docrel extract`", rate(n_docs, elapsed), memory)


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


def _extract(
    name: str, corpus: Path, folder: Path, gpu_id: int, *options: str
) -> tuple[float, str]:
    return docrel("extract", name, corpus, "-o", folder / "out.tsv", f"--gpu-id={gpu_id}", *options)


def _joined(corpus: str, n_words: int) -> Record:
    records = list(repeated(test_set(corpus), n_words))
    sizes = accumulate(len(record.text.split()) for record in records)
    return join(records[: next(n for n, size in enumerate(sizes, 1) if size >= n_words)], "\n")
