"""The edges of a merged graph, ranked by their support."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..formats.files.opening import create_text, format_suffix
from ..formats.table import cell

if TYPE_CHECKING:
    import networkx

_COLUMNS = (
    *("head_id", "head_name", "head_type", "label", "tail_id", "tail_name", "tail_type"),
    *("documents", "strength", "score", "evidence", "doc_ids"),
)


class Fact(NamedTuple):
    head: str
    label: str
    tail: str
    n_documents: int
    # The sum of each document's best score: about how many of them do state the fact.
    strength: float
    evidence: Sequence[dict[str, Any]]  # best first


def ranked_facts(graph: "networkx.MultiDiGraph") -> list[Fact]:
    facts = []
    for head, tail, own in graph.edges(data=True):
        best = {row["doc_id"]: row["score"] for row in reversed(own["evidence"])}
        strength = round(sum(1 if score is None else score for score in best.values()), 4)
        facts.append(Fact(head, own["label"], tail, own["documents"], strength, own["evidence"]))
    return sorted(facts, key=lambda fact: (-fact.strength, -fact.n_documents, fact[:3]))


def write_facts(graph: "networkx.MultiDiGraph", path: Path) -> None:
    """Write a row for each fact, with its best sentence."""

    def end(node: str) -> tuple[str, str, str]:
        return node, graph.nodes[node]["name"], graph.nodes[node]["type"]

    with create_text(path) as file:
        delimiter = "\t" if format_suffix(path) == ".tsv" else ","
        writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
        writer.writerow(_COLUMNS)
        for head, label, tail, n_documents, strength, evidence in ranked_facts(graph):
            claim, best = map(cell, (*end(head), label, *end(tail))), evidence[0]
            doc_ids = "; ".join(dict.fromkeys(row["doc_id"] for row in evidence))
            support = n_documents, strength, best["score"], cell(best["text"]), cell(doc_ids)
            writer.writerow([*claim, *support])
