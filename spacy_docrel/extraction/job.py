"""What a worker is told, and what it does with a chunk."""

import hashlib
import warnings
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.metadata import version

from spacy.language import Language
from spacy.tokens import Doc

from ..document.storage import store_relations
from ..document.tokenizer import with_caching_tokenizer
from ..errors import DocRelError, DocRelWarning
from ..formats.docbin import storable_user_data
from ..formats.files.source import ReadOptions
from ..formats.inputs import InputFile, read_files
from ..formats.record import Document, Record, as_doc, as_record, as_records, from_doc
from ..formats.report import Report
from ..pipeline.described import is_description
from ..pipeline.loading import load_pipeline, pipeline_files, relation_components
from ..pipeline.running import extract
from ..pipeline.silence import EntityTally, SilenceWarning
from ..pipeline.stages import entity_finders
from .chunks import Chunk, in_chunks
from .packing import pack, unpack

# spaCy never forgets a word that it has seen, so past this many the pipeline is loaded afresh.
_MAX_NEW_STRINGS = 500_000
# Progress is shown and saved chunk by chunk.
_ENTAILMENT_SLOWNESS = 25


@dataclass(frozen=True)
class Job:
    model: str
    threshold: float | None
    label_map: tuple[tuple[str, str], ...]
    gpu_id: int
    options: ReadOptions
    keeps_docs: bool
    fingerprint: str  # of all that a result depends on, apart from the documents

    @classmethod
    def of(
        cls,
        model: str,
        threshold: float | None,
        label_map: Mapping[str, str],
        gpu_id: int,
        options: ReadOptions,
        keeps_docs: bool,
    ) -> "Job":
        stamps = [(str(f), f.stat().st_size, f.stat().st_mtime_ns) for f in pipeline_files(model)]
        names = tuple(sorted(label_map.items()))
        facts = repr((version("spacy-docrel"), stamps, threshold, names, keeps_docs))
        return cls(model, threshold, names, gpu_id, options, keeps_docs, _hash(facts.encode()))

    def chunks(self, number: int, shard: list[InputFile], done: Container[str]) -> Iterator[Chunk]:
        report = Report(sets_aside=True)
        documents = map(_without_relations, read_files(shard, self.options, report))
        slowness = _ENTAILMENT_SLOWNESS if is_description(self.model) else 1
        for n, (own, own_report, is_last) in enumerate(in_chunks(documents, report, slowness)):
            content = pack(own, own_report)
            name = _hash(self.fingerprint.encode() + content)
            yield Chunk((number, n), is_last, name, len(own), b"" if name in done else content)

    def finish(self, chunk: Chunk) -> Chunk:
        """Return the chunk with its predictions."""
        if not chunk.content:
            return chunk
        nlp, n_strings = _load(self)
        documents, report, _ = unpack(chunk.content, nlp.vocab)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", DocRelWarning)
            # A chunk is too little to judge by. `_count` gathers the same for the whole corpus.
            warnings.simplefilter("ignore", SilenceWarning)
            docs = _predict(nlp, documents, report)
        results = [self._result(doc, report) for doc in docs]
        _count(results, nlp, report)
        content = pack(results, report, sorted({str(warning.message) for warning in caught}))
        if len(nlp.vocab.strings) > n_strings + _MAX_NEW_STRINGS:
            _load.cache_clear()
        return chunk._replace(content=content)

    def _result(self, doc: Doc, report: Report) -> Document:
        if not self.keeps_docs:
            return from_doc(doc)
        doc.user_data = storable_user_data(doc, report)
        return doc


def _predict(nlp: Language, documents: Sequence[Document], report: Report) -> list[Doc]:
    """If the documents fail together, halve them until the bad ones stand alone."""
    try:
        return list(extract(nlp, [as_doc(document, nlp) for document in documents]))
    except DocRelError as error:
        if (half := len(documents) // 2) > 0:
            parts = documents[:half], documents[half:]
            return [doc for part in parts for doc in _predict(nlp, part, report)]
        record = as_record(documents[0], 1)
        original = {"id": record.id, "text": record.text, "mentions": record.mentions}
        report.refuse(f"{record.id}: {error}", original)
        return []


def _count(results: Sequence[Document], nlp: Language, report: Report) -> None:
    records, finds_entities = list(as_records(results)), bool(entity_finders(nlp))
    tally = EntityTally([component.predictor for component in relation_components(nlp)])
    for record in records:
        tally.add(record.mentions, record.id)
        report.totals["predicted"] += 1
        report.totals["found"] += len(record.relations or ())
        report.totals["with entities"] += finds_entities or bool(record.mentions)
    report.totals["relatable"] += tally.allows_pairs
    report.totals["ignored"] += bool(tally.ignored)
    tally.note_ignored(report)
    tally.count_described(report)


@lru_cache(maxsize=1)
def _load(job: Job) -> tuple[Language, int]:
    nlp = load_pipeline(
        job.model, threshold=job.threshold, label_map=dict(job.label_map), gpu_id=job.gpu_id
    )
    return with_caching_tokenizer(nlp), len(nlp.vocab.strings)


def _without_relations(document: Document) -> Document:
    if isinstance(document, Record):
        return replace(document, relations=None)
    store_relations(document, [])
    return document


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
