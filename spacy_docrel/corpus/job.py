"""What a worker is told, and what it does with a chunk."""

import hashlib
import warnings
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.metadata import version

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import DocRelWarning
from ..formats.inputs import InputFile, read_files
from ..formats.record import Document, Record, as_doc, count, from_doc, prime_tokenizer
from ..formats.report import Report
from ..formats.source import ReadOptions
from ..pipelines import (
    entity_finders,
    extract,
    load_pipeline,
    needs_no_tokens,
    pipeline_folder,
    relate_records,
)
from ..storage import store_links
from .chunks import Chunk, in_chunks
from .packing import pack, unpack

# spaCy never forgets a word that it has seen, so past this many the pipeline is loaded afresh.
_MAX_NEW_STRINGS = 500_000


@dataclass(frozen=True)
class Job:
    model: str
    threshold: float | None
    gpu_id: int
    options: ReadOptions
    keeps_docs: bool
    fingerprint: str  # of all that a result depends on, apart from the documents

    @classmethod
    def of(
        cls,
        model: str,
        threshold: float | None,
        gpu_id: int,
        options: ReadOptions,
        keeps_docs: bool,
    ) -> "Job":
        folder = pipeline_folder(model)
        files = (file for file in sorted(folder.rglob("*")) if "__pycache__" not in file.parts)
        stamps = [(str(f), f.stat().st_size, f.stat().st_mtime_ns) for f in files if f.is_file()]
        facts = repr((version("spacy-docrel"), stamps, threshold, keeps_docs))
        return cls(model, threshold, gpu_id, options, keeps_docs, _hash(facts.encode()))

    def chunks(self, number: int, shard: list[InputFile], done: Container[str]) -> Iterator[Chunk]:
        report = Report(sets_aside=True)
        documents = map(_without_links, read_files(shard, self.options, report))
        for position, (own, own_report) in enumerate(in_chunks(documents, report)):
            content = pack(own, own_report)
            name = _hash(self.fingerprint.encode() + content)
            yield Chunk((number, position), name, len(own), b"" if name in done else content)

    def finish(self, chunk: Chunk) -> Chunk:
        """Return the chunk with its predictions."""
        if not chunk.content:
            return chunk
        nlp, n_strings = _load(self)
        documents, report, _ = unpack(chunk.content, nlp.vocab)
        if len(nlp.vocab.strings) == n_strings:
            prime_tokenizer(nlp, documents)
        has_entities = bool(entity_finders(nlp))
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", DocRelWarning)
            results = self._predict(nlp, documents, report)
        for totals in map(count, results):
            report.totals["predicted"] += 1
            report.totals["found"] += totals["relations"]
            report.totals["with entities"] += has_entities or totals["mentions"] > 0
        content = pack(results, report, sorted({str(warning.message) for warning in caught}))
        if len(nlp.vocab.strings) > n_strings + _MAX_NEW_STRINGS:
            _load.cache_clear()
        return chunk._replace(content=content)

    def _predict(
        self, nlp: Language, documents: Sequence[Document], report: Report
    ) -> list[Document]:
        """If the documents fail together, halve them until the bad ones stand alone."""
        try:
            return self._run(nlp, documents)
        except ValueError as error:
            if (half := len(documents) // 2) > 0:
                parts = documents[:half], documents[half:]
                return [result for part in parts for result in self._predict(nlp, part, report)]
            (bad,) = documents
            record = from_doc(bad) if isinstance(bad, Doc) else bad
            original = {"id": record.id, "text": record.text, "mentions": record.mentions}
            report.refuse(f"{record.id or 'A document'}: {error}", original)
            return []

    def _run(self, nlp: Language, documents: Sequence[Document]) -> list[Document]:
        results = dict(enumerate(documents))
        ready = {}
        if not self.keeps_docs and needs_no_tokens(nlp):
            ready = {n: d for n, d in results.items() if isinstance(d, Record) and d.mentions}
            results.update(zip(ready, relate_records(nlp, [*ready.values()]), strict=True))
        others = [n for n in results if n not in ready]
        docs = extract(nlp, [as_doc(documents[n], nlp) for n in others])
        results.update(zip(others, docs if self.keeps_docs else map(from_doc, docs), strict=True))
        return [*results.values()]


@lru_cache(maxsize=1)
def _load(job: Job) -> tuple[Language, int]:
    nlp = load_pipeline(job.model, threshold=job.threshold, gpu_id=job.gpu_id)
    return nlp, len(nlp.vocab.strings)


def _without_links(document: Document) -> Document:
    if isinstance(document, Record):
        return replace(document, links=None)
    store_links(document, [])
    return document


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
