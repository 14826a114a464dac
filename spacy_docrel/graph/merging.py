"""Merging the relations of a corpus into one graph."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from spacy.tokens import Doc

from ..document.annotation import Entity, Relation
from ..document.entities import normalise
from ..document.identifiers import Concept, is_linked, standard_type
from ..document.plain_text import PlainText
from ..document.protocols import is_of_protocol
from ..formats.record import Record, as_records
from ..formats.regions import with_evidence
from ..formats.table import Row, metadata_of, rows_of

if TYPE_CHECKING:
    import networkx


class _NamedRow(Row):
    """A row from a document, in which an unlinked entity has its full name for an ID."""


def to_graph(docs: Iterable[Doc], *, symmetric: Collection[str] = ()) -> "networkx.MultiDiGraph":
    """Merge the Docs' relations. An edge's key is its label."""
    return merge((row for record in as_records(docs) for row in graph_rows(record)), symmetric)


def graph_rows(record: Record) -> Iterator[Row]:
    """Yield rows whose IDs hold across documents, and which all have evidence."""
    if not record.relations:
        return
    content = record.content()
    names = {
        mention[:3]: (mention.kb_id, True) if is_linked(mention.kb_id) else (name, False)
        for mention, name in zip(content.mentions, content.names, strict=True)
    }

    def named(entity: Entity) -> Entity:
        if entity.linked or not entity.mentions:
            return entity
        name, linked = names.get((*entity.mentions[0], entity.label), (entity.id, False))
        return entity._replace(id=name, linked=linked)

    def completed(relation: Relation) -> Relation:
        head, label, tail, *_ = relation = with_evidence(relation, content.sentences)
        if is_of_protocol(head.label, label, tail.label):
            return relation
        return relation._replace(head=named(head), tail=named(tail))

    yield from map(
        _NamedRow, rows_of(replace(record, relations=[*map(completed, record.relations)]))
    )


def merge(rows: Iterable[Row], symmetric: Collection[str] = ()) -> "networkx.MultiDiGraph":
    """The graph is the same whatever the order of the rows."""
    import networkx  # slow to import

    # For each node, the documents in which it has each name and type.
    spellings: dict[str, dict[tuple[str, str], set[str]]] = defaultdict(lambda: defaultdict(set))
    support: dict[tuple[str, str, str], dict[tuple[str, str], float | None]] = defaultdict(dict)
    metadata: dict[str, list[tuple[str, str]]] = {}
    for row in rows:
        if about := sorted(metadata_of(row).items()):
            metadata[row["doc_id"]] = min(about, metadata.get(row["doc_id"], about))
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
        names = " | ".join(sorted({own for own, _ in documents}))
        n_documents = len(set().union(*documents.values()))
        graph.add_node(node, name=name, type=label, documents=n_documents, names=names)
    for (head, tail, label), scores in sorted(support.items()):
        evidence = [
            {"doc_id": doc_id, "text": text, "score": scores[doc_id, text]}
            | dict(metadata.get(doc_id, ()))
            for doc_id, text in sorted(scores, key=lambda place: (-(scores[place] or 0), place))
        ]
        n_documents, score = len({doc_id for doc_id, _ in scores}), _best(scores.values())
        graph.add_edge(
            head, tail, label, label=label, documents=n_documents, score=score, evidence=evidence
        )
    return graph


def _node_id(row: Row, side: str) -> str:
    """The type comes first, since the gene 9606 is not the species 9606."""
    name, text, label = (row[f"{side}_{column}"] for column in ("id", "text", "label"))
    if row[f"{side}_linked"]:
        return " ".join(":".join(Concept.of(label, name)).split())
    # The "add" and the "tube" of one step are not those of the next.
    if is_of_protocol(row["head_label"], row["label"], row["tail_label"]):
        return " ".join(f"{standard_type(label)}:{row['doc_id']}:{name}".split())
    # An ID such as `T1` holds only in its document. Unlinked entities merge by name, which a
    # document can spell out, and a table cannot.
    plain = name if isinstance(row, _NamedRow) else normalise(PlainText(text).text) or name
    return " ".join(f"{standard_type(label)}:{plain}".split())


def _best(scores: Iterable[float | None]) -> float | None:
    return max((round(score, 4) for score in scores if score is not None), default=None)
