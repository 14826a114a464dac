"""JSON Lines: a document on each line, with Prodigy's `spans` and `relations` if it has any."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ..document.annotation import Offsets
from ..document.coverage import Coverage
from ..document.description import DESCRIPTION
from ..document.words import find_words
from ..errors import DocRelError
from .files.json_objects import integer, keys_in, object_records, string
from .files.opening import create_text
from .files.sheets import as_text
from .files.source import Source
from .literature.fields import annotated_record, name_by_place, plain_record, text_keys
from .record import Record
from .regions import Region, Regions, Restorer, add_region, extras_of, mentioned_relations
from .report import Report

Task = dict[str, Any]

_NEEDS = "`text`. Spans need `start`, `end` and `label`, and relations a `label` and two ends"
_ANNOTATIONS = ("spans", "relations", "tokens", "answer")
# What the page of `docrel view` adds.
_REVIEWED = "reviewed"
_INTERNAL = ("_input_hash", "_task_hash", "_view_id", "_is_binary", "_timestamp", "config")
_NOT_ACCEPTED = ("reject", "ignore")
_BARE_TOKEN = "TOKEN"


def read_texts(source: Source) -> Iterator[Record]:
    """Read each line, or each object of a JSON file, as a document of its own."""
    keys = text_keys(source.options, keys_in(source.start())) or ["text"]
    return object_records(source, keys, partial(_record, source), _NEEDS)


def read(source: Source) -> Iterator[Record]:
    """Join the accepted answers for one text, as Prodigy does for training."""
    # A first pass tells which texts come again, so that only those are held back.
    quiet = replace(source, report=Report(sets_aside=True))
    remaining = Counter(_identity(record, source) for record in read_texts(quiet))
    answers = defaultdict(list)
    for record in read_texts(source):
        answers[key := _identity(record, source)].append(record)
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
    if "head_text" in task:
        raise DocRelError(f"{place}: this is a table of relations. Give the documents instead.")
    is_plain = source.options.format == "jsonl" or "text" not in task
    if "spans" not in task and (is_plain or not task.keys() & _ANNOTATIONS):
        return plain_record(task, name_by_place(source, place), source, place)
    is_described = isinstance(task.get(DESCRIPTION), dict) and "relations" in task[DESCRIPTION]
    read = ["text", *_ANNOTATIONS, *_INTERNAL, _REVIEWED] + [DESCRIPTION] * is_described
    record = annotated_record(task, task["text"], read, source, place)
    if isinstance(task.get("meta"), dict):
        record.details = {"prodigy": {"meta": json.dumps(task["meta"], default=str)}}
    if is_described:
        record.details[DESCRIPTION] = json.dumps(task[DESCRIPTION])
    if task.get(_REVIEWED) is not None:
        record.coverage = Coverage(verdicts=[*map(_verdict, task[_REVIEWED])])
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


def _verdict(row: Task) -> tuple[Offsets, Offsets, str | None]:
    head, tail = (
        (integer(s["start"]), integer(s["end"])) for s in (row["head_span"], row["child_span"])
    )
    return head, tail, None if row["label"] is None else string(row["label"])


def _span_at(task: Task, number: int) -> Task:
    token = {token["id"]: token for token in task["tokens"]}[number]
    spans = (s for s in task.get("spans") or () if s["start"] <= token["start"] < s["end"])
    return next(spans, token)


def _identity(record: Record, source: Source) -> int:
    is_named_by_place = record.id.rstrip("0123456789") == f"{source.stem}-"
    return hash((is_named_by_place or record.id, record.text))


def _joined(answers: list[Record]) -> Record:
    if len(answers) == 1:
        return answers[0]
    mentions = list(dict.fromkeys(mention for answer in answers for mention in answer.mentions))
    annotated = [answer.relations for answer in answers if answer.relations is not None]
    relations = (
        list(dict.fromkeys(relation for own in annotated for relation in own))
        if annotated
        else None
    )
    verdicts = [answer.coverage.verdicts for answer in answers]
    coverage = Coverage(
        verdicts=None if None in verdicts else [v for own in verdicts for v in own or ()]
    )
    return replace(answers[0], mentions=mentions, relations=relations, coverage=coverage)


def _task(record: Record, report: Report) -> Task:
    text, regions = record.text, Regions(record)
    words, places = find_words(text, [offset for region in regions.ids for offset in region[:2]])
    tokens = [
        {"text": word, "start": start, "end": end, "id": n, "ws": text[end : end + 1].isspace()}
        for n, (word, (start, end)) in enumerate(zip(words, places.tolist(), strict=True))
    ]

    def span(region: Region) -> Task:
        first, after = places[:, 0].searchsorted(region[:2]).tolist()
        return region._asdict() | {"token_start": first, "token_end": after - 1}

    spans = [
        span(region) | ({"kb_ids": ids} if ids[1:] else {"kb_id": ids[0]} if ids else {})
        for region, ids in regions.ids.items()
    ]
    # The values that were read keep their types, unless they have changed since.
    meta = json.loads(record.details.get("prodigy", {}).get("meta", "{}"))
    meta |= {key: own for key, own in record.metadata.items() if own != as_text(meta.get(key))}
    task = {"id": record.id, "text": text, "meta": meta, "tokens": tokens, "spans": spans}
    if record.relations is not None:
        task["relations"] = []
    for relation in mentioned_relations(record, report):
        head, child = map(span, regions.ends(relation))
        numbers = {"head": head["token_end"], "child": child["token_end"]}
        fields = numbers | {"head_span": head, "child_span": child, "label": relation.label}
        task["relations"].append(fields | extras_of(relation))
    return task
