"""The page on which to look up an entity's partners in a whole corpus."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

from ..document.identifiers import Concept
from ..graph.facts import Fact
from .frame import whole_page
from .links import concept_url, paper_url

if TYPE_CHECKING:
    import networkx


def render_facts(graph: "networkx.MultiDiGraph", facts: Sequence[Fact]) -> str:
    """Documents and sentences support many facts, so each is stored once and named by number."""
    nodes = sorted(graph.nodes(data=True), key=lambda node: -node[1]["documents"])
    numbers = {node: number for number, (node, _) in enumerate(nodes)}
    documents: dict[Hashable, int] = {}
    sentences: dict[str, int] = {}

    def quotation(evidence: dict[str, Any]) -> tuple[int, int, float | None]:
        source = tuple(item for item in evidence.items() if item[0] not in ("text", "score"))
        sentence = sentences.setdefault(evidence["text"], len(sentences))
        return documents.setdefault(source, len(documents)), sentence, evidence["score"]

    rows = [
        (numbers[head], label, numbers[tail], n_documents, strength, [*map(quotation, evidence)])
        for head, label, tail, n_documents, strength, evidence in facts
    ]
    data = {
        "types": sorted({own["type"] for _, own in nodes}),
        "entities": [_entity(*node) for node in nodes],
        "facts": rows,
        "documents": [*map(_document, documents)],
        "sentences": [*sentences],
    }
    return whole_page("Facts", "facts.html", ["facts.js"], data)


def _entity(node: str, values: dict[str, Any]) -> tuple:
    url = concept_url(Concept(*node.split(":", 1)))
    return node, values["name"], values["type"], values["documents"], url, values["names"]


def _document(source: Any) -> tuple:
    metadata = dict(source)
    doc_id = metadata.pop("doc_id")
    return doc_id, paper_url(doc_id, metadata), [*metadata.items()]
