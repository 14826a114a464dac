"""The corpora whose linked mentions the linker learns from."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spacy_docrel.document.annotation import Mention
from spacy_docrel.formats.record import Record
from spacy_docrel.linking.keys import CELL_LINE, GENE, SPECIES, VARIANT

from ..biomed.corpora import BENCHMARKS, CORPORA, benchmark, dev_records, training_records

MACHINE_LINKED = ("chemdisgene", "pubtator3")


class Document(NamedTuple):
    """IDs are spelt as the linker gives them, and a composite mention stands once for each."""

    source: str
    text: str
    mentions: list[Mention]


def linked_documents(with_dev: bool) -> Iterator[Document]:
    """Yield the training documents of every corpus that has IDs."""
    for name in (name for name in CORPORA if name != "drugprot"):
        documents = _documents(name, training_records(name, BENCHMARKS if with_dev else ()))
        yield from (document for document in documents if document.mentions)


def scored_documents(corpus: str, split: str) -> list[Document]:
    """Return a split of CDR or BioRED. A dev set loses the other corpus's test documents."""
    records = benchmark(corpus, split) if split == "test" else dev_records(corpus)
    return list(_documents(corpus, records))


def _documents(source: str, records: Iterable[Record]) -> Iterator[Document]:
    """Passages with one PMID are joined, so that a paper's abbreviations hold throughout."""
    texts: dict[str, str] = defaultdict(str)
    mentions: dict[str, set[Mention]] = defaultdict(set)
    for record in records:
        shift = len(texts[record.id])
        texts[record.id] += record.text + "\n"
        mentions[record.id].update(
            Mention(shift + start, shift + end, label, own)
            for start, end, label, kb_id, _ in record.mentions
            for own in _ids(label, kb_id) or [""]
        )
    return (Document(source, text, sorted(mentions[name])) for name, text in texts.items())


def _ids(label: str, joined: str) -> list[str]:
    if label == VARIANT:
        if number := re.search(r"(?:RS#:|\brs)(\d+)", joined):
            return [f"rs{number[1]}"]
        return [joined.split(";")[0].removeprefix("tmVar:")] if "|" in joined else []
    if label == CELL_LINE:
        return [f"CVCL_{code}" for code in re.findall(r"CVCL[_:](\w{4})", joined)]
    if label in (GENE, SPECIES):
        return re.findall(r"(?<![-\w])\d+\b", re.sub(r"\(.*?\)", "", joined))
    mesh = [f"MESH:{code}" for code in re.findall(r"\b[CD]\d{6,9}", joined)]
    return mesh + [f"OMIM:{code}" for code in re.findall(r"(?<![\dCD])\d{6}\b", joined)]
