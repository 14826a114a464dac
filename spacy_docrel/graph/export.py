"""Writing a merged graph for other tools."""

import csv
import json
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..formats.files.opening import NOT_XML, create_binary, create_text
from ..formats.report import Report
from ..formats.table import cell

if TYPE_CHECKING:
    import networkx

# Neo4j's importer refuses a field of over 4 million characters, and quotes count twice there.
_MAX_FIELD = 1_000_000


def write_graphml(graph: "networkx.MultiDiGraph", path: Path) -> None:
    import networkx

    plain: networkx.MultiDiGraph = networkx.MultiDiGraph()
    for node, values in graph.nodes(data=True):
        plain.add_node(_xml_safe(node), **{k: _xml_safe(v) for k, v in values.items()})
    for head, tail, values in graph.edges(data=True):
        values = values | {"evidence": json.dumps(values["evidence"], ensure_ascii=False)}
        known = {key: _xml_safe(value) for key, value in values.items() if value is not None}
        # GraphML wants each edge's ID to be unique in the whole graph.
        key = _xml_safe(f"{head}|{values['label']}|{tail}")
        plain.add_edge(_xml_safe(head), _xml_safe(tail), key, **known)
    with create_binary(path) as file:
        networkx.write_graphml(plain, file)


def write_neo4j(graph: "networkx.MultiDiGraph", folder: Path, report: Report) -> None:
    """Write the two files of `neo4j-admin database import`. The evidence that an edge has no room
    for goes into a third."""
    overflow = []
    folder.mkdir()
    with create_text(folder / "nodes.csv") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["id:ID", "name", "documents:int", ":LABEL"])
        for node, values in graph.nodes(data=True):
            label = cell(values["type"].replace(";", ",")) or "Entity"
            writer.writerow([cell(node), cell(values["name"]), values["documents"], label])
    with create_text(folder / "relationships.csv") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(
            [":START_ID", ":END_ID", ":TYPE", "documents:int", "score:float", "evidence"]
        )
        for head, tail, values in graph.edges(data=True):
            n_kept = _n_fitting(values["evidence"])
            evidence = json.dumps(values["evidence"][:n_kept], ensure_ascii=False)
            ends = map(cell, (head, tail, values["label"]))
            writer.writerow([*ends, values["documents"], values["score"], evidence])
            fact = {"head_id": head, "label": values["label"], "tail_id": tail}
            overflow += [fact | own for own in values["evidence"][n_kept:]]
    if overflow:
        place = " ".join(overflow[0][key] for key in ("head_id", "label", "tail_id"))
        report.note(
            "Sentences past Neo4j's limit, put in more-evidence.jsonl", place, len(overflow)
        )
        with create_text(folder / "more-evidence.jsonl") as file:
            file.writelines(json.dumps(own) + "\n" for own in overflow)


def _n_fitting(evidence: Sequence[dict[str, Any]]) -> int:
    return bisect_right([*accumulate(len(json.dumps(own)) + 2 for own in evidence)], _MAX_FIELD)


def _xml_safe(value: Any) -> Any:
    return NOT_XML.sub("\ufffd", value) if isinstance(value, str) else value
