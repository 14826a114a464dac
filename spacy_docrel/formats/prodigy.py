"""JSON Lines: a document on each line, with Prodigy's `spans` and `relations` if it has any."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ..document.words import find_words
from ..errors import DocRelError
from .files.opening import create_text, format_suffix
from .files.source import Source
from .files.streams import integer, json_objects, parse_json, string
from .record import Record
from .regions import Region, Regions, Restorer, add_region, extras_of, mentioned_relations
from .report import Report

Task = dict[str, Any]

_NEEDS = "`text`. Spans need `start`, `end` and `label`, and relations a `label` and two ends"
_ID_KEYS = ("id", "doc_id", "pmid", "PMID")
_NOT_ACCEPTED = ("reject", "ignore")
_BARE_TOKEN = "TOKEN"


def read_texts(source: Source) -> Iterator[Record]:
    """Read each line, or each object of a JSON file, as a document of its own."""
    build = partial(_record, source)
    if format_suffix(source.path) == ".json" or source.start().lstrip().startswith("["):
        return source.records(json_objects(source, ["text", "title", "abstract"]), build, _NEEDS)
    lines = source.filled_lines()
    return source.records(lines, lambda line, place: build(parse_json(line, place), place), _NEEDS)


def read(source: Source) -> Iterator[Record]:
    """Join the accepted answers for one text, as Prodigy does for training."""
    # A first pass tells which texts come again, so that only those are held back.
    quiet = replace(source, report=Report(sets_aside=True))
    remaining = Counter(map(_identity, read_texts(quiet)))
    answers = defaultdict(list)
    for record in read_texts(source):
        answers[key := _identity(record)].append(record)
        remaining[key] -= 1
        if remaining[key] > 0:
            source.report.note("Answers joined with a later one for the same text", record.id)
        else:
            yield _joined(answers.pop(key))


def write(records: Iterable[Record], path: Path, report: Report) -> None:
    with create_text(path) as file:
        for record in records:
            file.write(json.dumps(_task(record, report)) + "\n")


def _record(source: Source, task: Task, place: str) -> Record | None:
    if task.get("answer") in _NOT_ACCEPTED:
        source.report.note("Answers skipped as rejected or ignored", place)
        return None
    meta = task["meta"] if isinstance(task.get("meta"), dict) else {}
    names = [fields[key] for fields in (task, meta) for key in _ID_KEYS if key in fields]
    name = string(str(names[0])) if names else f"{source.stem}-{re.split('[: ]', place)[-1]}"
    record = Record(name, _text(task, place))
    record.details = {"prodigy": {"meta": json.dumps(meta), "is_named": bool(names)}}
    regions: dict[tuple[int, int], dict[str | None, Region]] = defaultdict(dict)

    def region_of(span: Task) -> Region:
        """The end of a relation may be a token that is in no span, or a span without its label."""
        start, end, label = integer(span["start"]), integer(span["end"]), span.get("label")
        known = regions[start, end]
        if label not in known:
            kb_ids = span.get("kb_ids") or ([span["kb_id"]] if span.get("kb_id") else [])
            region = Region(start, end, string(label or _BARE_TOKEN))
            claimed = string(span.get("text") or record.text[start:end])
            known[label] = add_region(
                record, region, claimed, [string(str(i)) for i in kb_ids], place, source.report
            )
            known.setdefault(None, known[label])
        return known[label]

    for span in task.get("spans") or ():
        if span.get("answer") not in _NOT_ACCEPTED:
            region_of(span)
    if task.get("relations") is None:
        return record
    n_spans = len(record.mentions)
    ends = [
        [region_of(r.get(f"{end}_span") or _span_at(task, r[end])) for end in ("head", "child")]
        for r in task["relations"]
    ]
    if len(record.mentions) > n_spans:
        source.report.note("Documents with a related token that became a mention", place)
    restorer, record.relations = Restorer(record), []
    for relation, (head, tail) in zip(task["relations"], ends, strict=True):
        # Once a person has accepted it, a prediction is gold.
        extras = relation | {"score": None} if "answer" in task else relation
        record.relations.append(restorer.relation(head, string(relation["label"]), tail, extras))
    return record


def _text(task: Task, place: str) -> str:
    if "text" in task:
        return string(task["text"])
    if "head_text" in task:
        raise DocRelError(f"{place}: this is a table of relations. Give the documents instead.")
    if "title" not in task and "abstract" not in task:
        raise DocRelError(
            f"{place}: put the text under `text`, or `title` and `abstract`. "
            f"This has only: {', '.join(task):.200}."
        )
    return "\n".join(string(task[key]) for key in ("title", "abstract") if task.get(key))


def _span_at(task: Task, number: int) -> Task:
    token = {token["id"]: token for token in task["tokens"]}[number]
    spans = (s for s in task.get("spans") or () if s["start"] <= token["start"] < s["end"])
    return next(spans, token)


def _identity(record: Record) -> int:
    return hash((record.details["prodigy"]["is_named"] and record.id, record.text))


def _joined(answers: list[Record]) -> Record:
    mentions = list(dict.fromkeys(mention for answer in answers for mention in answer.mentions))
    annotated = [answer.relations for answer in answers if answer.relations is not None]
    relations = (
        list(dict.fromkeys(relation for own in annotated for relation in own))
        if annotated
        else None
    )
    return (
        replace(answers[0], mentions=mentions, relations=relations) if answers[1:] else answers[0]
    )


def _task(record: Record, report: Report) -> Task:
    text, regions = record.text, Regions(record)
    words, starts = find_words(text, [offset for region in regions.ids for offset in region[:2]])
    ends = starts + [len(word) for word in words]
    tokens = [
        {"text": word, "start": start, "end": end, "id": n, "ws": text[end : end + 1].isspace()}
        for n, (word, start, end) in enumerate(
            zip(words, starts.tolist(), ends.tolist(), strict=True)
        )
    ]

    def span(region: Region) -> Task:
        first, after = starts.searchsorted(region[:2]).tolist()
        return region._asdict() | {"token_start": first, "token_end": after - 1}

    spans = [
        span(region) | ({"kb_ids": ids} if ids[1:] else {"kb_id": ids[0]} if ids else {})
        for region, ids in regions.ids.items()
    ]
    meta = json.loads(record.details.get("prodigy", {}).get("meta", "{}"))
    task = {"id": record.id, "text": text, "meta": meta, "tokens": tokens, "spans": spans}
    if record.relations is not None:
        task["relations"] = []
    for relation in mentioned_relations(record, report):
        head, child = map(span, regions.ends(relation))
        numbers = {"head": head["token_end"], "child": child["token_end"]}
        fields = numbers | {"head_span": head, "child_span": child, "label": relation.label}
        task["relations"].append(fields | extras_of(relation))
    return task
