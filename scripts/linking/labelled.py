"""A linked document as the linker sees it: queries and their concepts."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from spacy_docrel.document.annotation import Mention
from spacy_docrel.linking.abbreviations import Query, find_queries
from spacy_docrel.linking.keys import GENE
from spacy_docrel.linking.lexicon import ID_SEPARATOR, Origin

from ..biomed.corpora import BENCHMARKS
from .documents import MACHINE_LINKED, Document

N_FOLDS = 5

_WORD_BEFORE = re.compile(r"(?<!\w)([a-z]{4,})[ -]$")
_WORD_AFTER = re.compile(r"[ -]([a-z]{4,})\b")
_REACH = 30


class Labelled(NamedTuple):
    """A concept is an ID, a family of homologous genes, several of these joined, or "" for none."""

    text: str
    origin: Origin
    fold: int
    concepts: dict[str, dict[Query, str]]  # by type
    genes: dict[Query, set[int]]
    # By type: a word beside a mention, the name with that word, and the mention's own query.
    widened: dict[str, list[tuple[str, str, Query]]]


def label_document(document: Document, families: Mapping[str, str]) -> Labelled:
    source, text, mentions = document
    ids = ids_by_mention(mentions)
    spans = sorted(ids)
    votes: dict[tuple[str, Query], Counter[str]] = defaultdict(Counter)
    genes: dict[Query, set[int]] = defaultdict(set)
    widened = defaultdict(list)
    starts, ends = {span.start for span in spans}, {span.end for span in spans}
    for span, query in zip(spans, find_queries(text, spans), strict=True):
        own = ids[span]
        if span.label == GENE:
            genes[query].update(map(int, own))
            own = {families.get(gene, gene) for gene in own}
        votes[span.label, query][ID_SEPARATOR.join(sorted(own))] += 1
        before = _WORD_BEFORE.search(text, max(span.start - _REACH, 0), span.start)
        if before and before.end(1) not in ends:
            widened[span.label].append((before[1], f"{before[1]} {query.name}", query))
        if (after := _WORD_AFTER.match(text, span.end)) and after.start(1) not in starts:
            widened[span.label].append((after[1], f"{query.name} {after[1]}", query))
    concepts: dict[str, dict[Query, str]] = defaultdict(dict)
    for (label, query), counts in votes.items():
        concepts[label][query] = counts.most_common(1)[0][0]
    return Labelled(text, _origin(source), _fold(text), concepts, genes, widened)


def ids_by_mention(mentions: list[Mention]) -> dict[Mention, set[str]]:
    ids = defaultdict(set)
    for mention in mentions:
        ids[Mention(*mention[:3])].update([mention.kb_id] if mention.kb_id else [])
    return ids


def _origin(source: str) -> Origin:
    if source in MACHINE_LINKED:
        return Origin.MACHINE
    return Origin.RELATION_CORPUS if source in BENCHMARKS else Origin.ENTITY_CORPUS


def _fold(text: str) -> int:
    """The corpora share abstracts. Going by the opening letters puts the copies in one fold."""
    opening = "".join(filter(str.isalpha, text[:200].casefold()))[:40]
    return zlib.crc32(opening.encode()) % N_FOLDS
