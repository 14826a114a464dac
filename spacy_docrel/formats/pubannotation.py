"""PubAnnotation's JSON: `denotations` and `relations`, on the document or in its `tracks`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from .files.json_objects import Json, integer, object_records, string
from .files.source import Source
from .literature.fields import annotated_record
from .record import Record
from .report import Report
from .standoff import Link, Marked, annotate

_NEEDS = "`text`, and `denotations` with a `span` and an `obj`"
_LAYERS = ("denotations", "relations", "attributes", "modifications")
# The rest of these say where the file came from, and how an editor shows it.
_READ = (*_LAYERS, "text", "tracks", "sourceid", "divid", "target", "config", "namespaces")
_CHAINED, _FRAGMENT = "_lexicallyChainedTo", "_FRAGMENT"
_UNNAMED_ENTITY, _UNNAMED = "ENTITY", "related"
_ID = re.compile(r"(?i)identifier|resolved_to|(?:.*[_ :])?id")


def read(source: Source) -> Iterator[Record]:
    return object_records(source, ["text", "sourcedb"], partial(_record, source), _NEEDS)


def _record(source: Source, document: Json, place: str) -> Record:
    record = annotated_record(document, document["text"], _READ, source, place)
    if "sourceid" in document:
        parts = (document[key] for key in ("sourceid", "divid") if document.get(key) is not None)
        record.id = string("-".join(map(str, parts)))
    tracks = [own for own in (document, *document.get("tracks", ())) if "denotations" in own]
    if len(tracks) > 1:
        source.report.note("Documents whose tracks were joined", place)
    marked, links = [], []
    for number, track in enumerate(tracks):
        marked += [own._replace(name=(number, own.name)) for own in _marked(track)]
        for head, label, tail in _links(track, place, source.report):
            links.append(Link((number, head), label, (number, tail)))
    return annotate(record, marked, links if tracks else None, place, source.report)


def _marked(track: Json) -> Iterator[Marked]:
    denotations = {own.get("id", number): own for number, own in enumerate(track["denotations"])}
    earlier = {r["subj"]: r["obj"] for r in track.get("relations", ()) if r["pred"] == _CHAINED}
    kb_ids = defaultdict(list)
    for attribute in filter(_is_id, track.get("attributes", ())):
        kb_ids[attribute["subj"]].append(string(str(attribute["obj"])))
    for name, own in denotations.items():
        if own["obj"] == _FRAGMENT:
            continue
        # A discontinuous mention has a list of spans, or a chain of fragments.
        spans, link = list(own["span"]) if isinstance(own["span"], list) else [own["span"]], name
        while link in earlier and (link := earlier.pop(link)) in denotations:
            spans.append(denotations[link]["span"])
        fragments = [(integer(span["begin"]), integer(span["end"])) for span in spans]
        yield Marked(name, fragments, string(own["obj"] or _UNNAMED_ENTITY), None, kb_ids[name])


def _links(track: Json, place: str, report: Report) -> Iterator[Link]:
    negated = set()
    for key, target in (("modifications", "obj"), ("attributes", "subj")):
        for own in track.get(key, ()):
            if own["pred"].casefold() in ("negation", "negated") and own["obj"]:
                negated.add(own[target])
            elif not _is_id(own):
                report.note(f"Attributes {string(own['pred'])!r}, which were skipped", place)
    for relation in (own for own in track.get("relations", ()) if own["pred"] != _CHAINED):
        # An event's arguments point at it, as in "themeOf".
        if negated & {relation.get("id"), relation["obj"]}:
            report.note("Relations skipped, as they are negated", place)
        else:
            yield Link(relation["subj"], string(relation["pred"] or _UNNAMED), relation["obj"])


def _is_id(attribute: Json) -> bool:
    return bool(_ID.fullmatch(attribute["pred"]))
