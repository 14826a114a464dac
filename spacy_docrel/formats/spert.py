"""SpERT's JSON: a list of sentences with `tokens`, `entities` and `relations`."""

from collections.abc import Iterator
from functools import partial

from .files.json_objects import Json, integer, object_records, string
from .files.source import Source
from .literature.fields import annotated_record
from .record import Record
from .standoff import Link, Marked, annotate
from .token_text import TokenText

_NEEDS = "`tokens`, and `entities` with `type`, `start` and `end`"
_READ = ("tokens", "entities", "relations", "text")


def read(source: Source) -> Iterator[Record]:
    return object_records(source, ["tokens", "entities"], partial(_record, source), _NEEDS)


def _record(source: Source, sentence: Json, place: str) -> Record:
    tokens = TokenText([sentence["tokens"]])
    record = annotated_record(sentence, tokens.text, _READ, source, place)
    marked = [
        Marked(number, [tokens.offsets(own["start"], own["end"])], string(own["type"]))
        for number, own in enumerate(sentence["entities"])
    ]
    links = None
    if "relations" in sentence:
        links = [
            Link(integer(own["head"]), string(own["type"]), integer(own["tail"]))
            for own in sentence["relations"]
        ]
    return annotate(record, marked, links, place, source.report)
