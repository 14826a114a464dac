"""Merging the relations of a corpus into one graph."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from spacy.tokens import Doc

from ..annotation import Group, Link, bare_id
from ..entities import full_names, normalise
from ..formats.record import Record, as_records
from ..formats.regions import with_evidence
from ..formats.table import Row, rows_of
from ..sentences import split_sentences

if TYPE_CHECKING:
    import networkx

# The IDs that hold within one document: offsets, brat's and DocRED's.
_LOCAL_ID = re.compile(r"\d+-\d+|(.*:)?T\d+\w*|E\d+")


def to_graph(docs: Iterable[Doc], *, symmetric: Collection[str] = ()) -> "networkx.MultiDiGraph":
    """Merge the Docs' relations. An edge's key is its label."""
    return merge((row for record in as_records(docs) for row in graph_rows(record)), symmetric)


def graph_rows(record: Record) -> Iterator[Row]:
    """Yield rows whose IDs hold across documents, and which all have evidence."""
    if not record.links:
        return
    sentences, mentions = split_sentences(record.text), sorted(record.mentions)
    names = {
        mention[:3]: name if _LOCAL_ID.fullmatch(mention.kb_id) else mention.kb_id or name
        for mention, name in zip(mentions, full_names(record.text, mentions), strict=True)
    }

    def named(group: Group) -> Group:
        if not group.mentions or not _LOCAL_ID.fullmatch(group.id):
            return group
        return group._replace(id=names.get((*group.mentions[0], group.label), group.id))

    def completed(link: Link) -> Link:
        return with_evidence(link, sentences)._replace(head=named(link.head), tail=named(link.tail))

    yield from rows_of(replace(record, links=[completed(link) for link in record.links]))


def merge(rows: Iterable[Row], symmetric: Collection[str] = ()) -> "networkx.MultiDiGraph":
    """The graph is the same whatever the order of the rows."""
    import networkx  # slow to import

    # For each node, the documents in which it has each name and type.
    spellings: dict[str, dict[tuple[str, str], set[str]]] = defaultdict(lambda: defaultdict(set))
    support: dict[tuple[str, str, str], dict[tuple[str, str], float | None]] = defaultdict(dict)
    for row in rows:
        ends = [_node_id(row, side) for side in ("head", "tail")]
        for node, side in zip(ends, ("head", "tail"), strict=True):
            spellings[node][" ".join(row[f"{side}_text"].split()), row[f"{side}_label"]].add(
                row["doc_id"]
            )
        head, tail = sorted(ends) if row["label"] in symmetric else ends
        scores = support[head, tail, row["label"]]
        place = row["doc_id"], " ".join(row["evidence"].split())
        scores[place] = _best([scores.get(place), row["score"]])

    graph: networkx.MultiDiGraph = networkx.MultiDiGraph()
    for node, documents in sorted(spellings.items()):
        name, label = min(documents, key=lambda spelling: (-len(documents[spelling]), spelling))
        graph.add_node(node, name=name, type=label, documents=len(set().union(*documents.values())))
    for (head, tail, label), scores in sorted(support.items()):
        evidence = [
            {"doc_id": doc_id, "text": text, "score": scores[doc_id, text]}
            for doc_id, text in sorted(scores, key=lambda place: (-(scores[place] or 0), place))
        ]
        n_documents, score = len({doc_id for doc_id, _ in scores}), _best(scores.values())
        graph.add_edge(
            head, tail, label, label=label, documents=n_documents, score=score, evidence=evidence
        )
    return graph


def _node_id(row: Row, side: str) -> str:
    """The type comes first, since the gene 9606 is not the species 9606."""
    name, text = row[f"{side}_id"], row[f"{side}_text"]
    name = normalise(text) if text and _LOCAL_ID.fullmatch(name) else bare_id(name)
    return " ".join(f"{row[f'{side}_label'].casefold()}:{name}".split())


def _best(scores: Iterable[float | None]) -> float | None:
    return max((round(score, 4) for score in scores if score is not None), default=None)
