"""Label Studio: a JSON list of tasks, whose results are labelled regions and links between them."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from ..document.annotation import Offsets
from ..errors import DocRelError
from .files.json_objects import Json, integer, json_objects, string
from .files.opening import create_text
from .files.source import Source
from .literature.fields import metadata_in
from .offsets import from_utf16
from .record import Record
from .regions import Region, Regions, Restorer, add_region, extras_of, mentioned_relations
from .report import Report
from .standoff import STALE_RELATIONS

_NEEDS = "`data` with the text, and results whose relations name regions of that text"
_UNNAMED_ENTITY, _UNNAMED_RELATION = "ENTITY", "related"
_EXTRAS = "docrel"
_WITHOUT_RELATIONS = "spacy-docrel, entities only"
_LINK = re.compile(r"(?:/data/(?:upload|local-files)/|/tasks/\d+/)[^\n]*|[a-z][a-z\d-]+://\S+")


def read(source: Source) -> Iterator[Record]:
    tasks = json_objects(source, ["data", "annotations", "annotation_id", "task"])
    return source.records(tasks, partial(_record, source, Counter()), _NEEDS)


def write(records: Iterable[Record], path: Path, report: Report) -> None:
    with create_text(path) as file:
        file.write("[")
        for number, record in enumerate(records):
            file.write(",\n"[not number :] + json.dumps(_task(record, report), ensure_ascii=False))
        file.write("\n]\n")


def _record(source: Source, text_keys: Counter[str], task: Json, place: str) -> Record:
    report = source.report
    if isinstance(task.get("task"), dict):
        # A file in a target storage is one annotation, with its task inside it.
        task = task["task"] | {"annotations": [task]}
    if "data" not in task:
        raise DocRelError(
            f"{place}: this looks like Label Studio's JSON-MIN export, which has no relations. "
            "Export the project as JSON."
        )
    annotation = _chosen_annotation(task, place, report)
    results = annotation["result"] if annotation else []
    spans = [result for result in results if result["type"] == "labels"]
    for kind in {result["type"] for result in results} - {"labels", "relation"}:
        report.note(f"Tasks whose results of the type {string(kind)!r} were skipped", place)
    key, offsets = _locate(task["data"], [span["value"] for span in spans], text_keys, place)
    text, data = task["data"][key], {k: own for k, own in task["data"].items() if k != key}
    if _LINK.fullmatch(text):
        raise DocRelError(
            f"{place}: the export has only the path of this text, {text:.100}. Put the file's "
            "text in its place, or import the texts themselves and not their files."
        )
    name = string(str(data.pop("doc_id", task.get("id", place.rpartition(" ")[2]))))
    record = Record(name, text, metadata=metadata_in(data, source, place))
    regions: dict[str | None, Region] = {}
    for span, (start, end) in zip(spans, offsets, strict=True):
        claimed = _claimed(span["value"], text[start:end])
        kb_ids = [string(kb_id) for kb_id in (span.get("meta") or {}).get("text", ())]
        for label in _labels(span["value"], _UNNAMED_ENTITY, place, report):
            region = add_region(record, Region(start, end, label), claimed, kb_ids, place, report)
            regions.setdefault(span.get("id"), region)
    if annotation and annotation.get("model_version") != _WITHOUT_RELATIONS:
        restorer, record.relations = Restorer(record), []
        for relation in (result for result in results if result["type"] == "relation"):
            if not regions.keys() >= {relation["from_id"], relation["to_id"]}:
                report.note(STALE_RELATIONS, place)
                continue
            for head, tail in _directions(relation):
                for label, extras in _claims(relation, "annotations" in task, place, report):
                    record.relations.append(
                        restorer.relation(regions[head], label, regions[tail], extras)
                    )
    return record


def _chosen_annotation(task: Json, place: str, report: Report) -> Json | None:
    # An export always has annotations. Its predictions were never checked, and are no gold.
    every = task["annotations"] if "annotations" in task else task.get("predictions", [])
    annotations = [annotation for annotation in every if not annotation.get("was_cancelled")]
    if len(annotations) < len(every):
        report.note("Tasks with a cancelled annotation, which was skipped", place)
    if len(annotations) > 1:
        report.note("Tasks with several annotations: took the ground truth or the latest", place)
    if not annotations:
        report.note("Tasks without an annotation", place)
    return max(
        annotations,
        key=lambda a: (bool(a.get("ground_truth")), a.get("updated_at") or "", a.get("id") or 0),
        default=None,
    )


def _locate(
    data: Json, values: list[Json], text_keys: Counter[str], place: str
) -> tuple[str, list[Offsets]]:
    """Return the text's key, which is the user's choice, and offsets that may have counted UTF-16.
    The regions show both.
    `text_keys` counts what they showed in earlier tasks, for one that has none."""
    texts = {key: string(text) for key, text in data.items() if isinstance(text, str)}
    if not texts:
        raise DocRelError(f"{place}: this task's `data` has no text. Import texts, not files.")
    offsets = [(integer(value["start"]), integer(value["end"])) for value in values]
    keys = sorted(texts, key=lambda key: (-text_keys[key], key != "text", -len(texts[key])))
    readings = [(key, own) for key in keys for own in (offsets, from_utf16(texts[key], offsets))]

    def fit(reading: tuple[str, list[Offsets]]) -> int:
        covered = (texts[reading[0]][start:end] for start, end in reading[1])
        return sum(own == _claimed(value, own) for own, value in zip(covered, values, strict=True))

    key, offsets = max(readings, key=fit)
    text_keys[key] += bool(values)
    return key, offsets


def _claimed(value: Json, covered: str) -> str:
    """A region's text may be missing, and its line ends may be written as backslash and n."""
    claimed = string(value.get("text") or covered)
    return covered if claimed == covered.replace("\n", "\\n") else claimed


def _labels(result: Json, default: str, place: str, report: Report) -> list[str]:
    if not result.get("labels"):
        report.note(f"Results without a label, read as {default!r}", place)
    return [string(label) for label in result.get("labels") or [default]]


def _directions(relation: Json) -> list[tuple[str, str]]:
    ends = relation["from_id"], relation["to_id"]
    directions = {"right": [ends], "left": [ends[::-1]], "bi": [ends, ends[::-1]]}
    return directions[relation.get("direction") or "right"]


def _claims(
    relation: Json, is_gold: bool, place: str, report: Report
) -> Iterator[tuple[str, Json]]:
    for label in _labels(relation, _UNNAMED_RELATION, place, report):
        for extras in relation.get(_EXTRAS, {}).get(label) or [{}]:
            yield label, extras | {"score": None} if is_gold else extras


def _task(record: Record, report: Report) -> Json:
    regions = Regions(record)
    names = {region: f"m{number}" for number, region in enumerate(regions.ids)}
    results: list[Json] = [
        {
            "id": names[region],
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {
                "start": region.start,
                "end": region.end,
                "text": record.text[region.start : region.end],
                "labels": [region.label],
            },
            **({"meta": {"text": ids}} if ids else {}),
        }
        for region, ids in regions.ids.items()
    ]
    # On import, a second link between the same two regions would be dropped.
    pairs: dict[tuple[Region, Region], dict[str, list]] = defaultdict(lambda: defaultdict(list))
    for relation in mentioned_relations(record, report):
        pairs[regions.ends(relation)][relation.label].append(extras_of(relation))
    for (head, tail), claims in pairs.items():
        ends = {"from_id": names[head], "to_id": names[tail], "direction": "right"}
        results.append({"type": "relation", **ends, "labels": list(claims), _EXTRAS: claims})
    task: Json = {"data": {"text": record.text, "doc_id": record.id}}
    task["data"] |= {"meta": record.metadata} if record.metadata else {}
    if record.relations is None and not results:
        return task
    # A document without relations may well be a prediction, and must not pass for checked.
    if not record.relations or any(relation.score is not None for relation in record.relations):
        model = _WITHOUT_RELATIONS if record.relations is None else "spacy-docrel"
        return task | {"predictions": [{"model_version": model, "result": results}]}
    return task | {"annotations": [{"result": results}]}
