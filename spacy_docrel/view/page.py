"""Filling the page with documents, and with the verdict on each relation if there is gold."""

import hashlib
import html
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from spacy.tokens import Doc

from ..document.annotation import Entity, Relation
from ..document.coverage import EVERYTHING
from ..document.description import Description
from ..document.entities import Grouping
from ..document.gold import Gold
from ..document.identifiers import Concept, is_linked
from ..errors import DocRelError
from ..evaluation.matching import Matching, Outcome, check_is_gold, match_all
from ..formats.record import Document, Record, as_record
from ..formats.regions import Regions, id_of_whole
from .frame import whole_page
from .links import concept_url
from .workflow import actions_to_draw

MAX_DOCUMENTS = 2_000
_ALLOWED = "allow-scripts allow-forms allow-downloads allow-popups allow-popups-to-escape-sandbox"
_SCRIPTS = (
    "graph.js",
    "workflow.js",
    "reading.js",
    "review.js",
    "finding.js",
    "page.js",
    "actions.js",
)

# A relation, and whether it is correct, wrong or missed.
Judged = tuple[Relation, str | None]


@dataclass(frozen=True)
class Page:
    """A notebook shows it. `html` is the whole page, to save."""

    html: str
    height: int = 640

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="Relations" sandbox="{_ALLOWED}" srcdoc="{html.escape(self.html)}" '
            f'style="width:100%;height:{self.height:d}px;border:0"></iframe>'
        )

    def __repr__(self) -> str:
        return f"<Page of {len(self.html):,} characters>"


def display(
    docs: Doc | Iterable[Doc],
    gold: Doc | Iterable[Doc] | None = None,
    *,
    symmetric: Sequence[str] = (),
    height: int = 640,
) -> Page:
    """Show the relations. With `gold`, mark each as correct, wrong or missed."""
    references = [gold] if isinstance(gold, Doc) else gold
    return Page(render([docs] if isinstance(docs, Doc) else docs, references, symmetric), height)


def render(
    documents: Iterable[Document],
    gold: Iterable[Document] | None,
    symmetric: Sequence[str],
    matching: Matching | None = None,
) -> str:
    records = [as_record(d, n) for n, d in enumerate(islice(documents, MAX_DOCUMENTS + 1), 1)]
    if len(records) > MAX_DOCUMENTS:
        raise DocRelError(f"A page holds {MAX_DOCUMENTS:,} documents. Choose some with --first.")
    judged: list[list[Judged]] = [[(own, None) for own in r.relations or ()] for r in records]
    if gold is not None:
        judged = _compare(records, _references(records, gold), symmetric, matching)
    relations = [relation for record in records for relation in record.relations or ()]
    has_scores = any(relation.score is not None for relation in relations)
    is_gold = bool(relations) and not has_scores and gold is None
    grouping = _grouping(relations)
    docs = [_describe(*own, grouping, is_gold) for own in zip(records, judged, strict=True)]
    description = Description.carried_by(own.details for own in records)
    data = {
        "docs": docs,
        # Under this the browser keeps the marks, which hold only for these very relations.
        "key": hashlib.sha256(json.dumps(docs).encode()).hexdigest()[:16],
        "types": sorted({entity["label"] for doc in docs for entity in doc["entities"]}),
        "labels": description.labels if description else [],
        "has_scores": has_scores,
        "is_gold": is_gold,
    } | ({"description": description.to_json()} if description else {})
    return whole_page("Relations", "page.html", _SCRIPTS, data)


def _references(records: Sequence[Record], gold: Iterable[Document]) -> list[Record]:
    """Match by text, since Docs made in Python have no IDs. An ID decides among equal texts."""
    by_text: dict[str, list[Record]] = {_spaced(record.text): [] for record in records}
    for number, document in enumerate(gold, start=1):
        if (same := by_text.get(_spaced(document.text))) is not None:
            same += [own for own in [as_record(document, number)] if own.relations is not None]
    if missing := [record.id for record in records if not by_text[_spaced(record.text)]]:
        raise DocRelError(
            f"The gold data has no annotated document with the text of {missing[0]}. "
            "Give the corpus that was predicted on."
        )
    return [max(by_text[_spaced(r.text)], key=lambda own: own.id == r.id) for r in records]


def _spaced(text: str) -> str:
    return text.replace("\n", " ").replace("\r", " ").rstrip()


def _describe(
    record: Record, relations: Sequence[Judged], grouping: Grouping, is_gold: bool
) -> dict[str, Any]:
    content = record.content()
    related = dict.fromkeys(end for own, _ in relations for end in (own.head, own.tail))
    # The others can be chosen for a new relation.
    taken = {(*place, own.label) for own in related for place in own.mentions}
    others = (e for e in content.entities(grouping) if (*e.mentions[0], e.label) not in taken)
    numbers = {entity: number for number, entity in enumerate([*related, *others])}
    regions = Regions(record, lambda entity: id_of_whole(entity) or "")
    return {
        "id": record.id,
        "text": record.text,
        "metadata": [*record.metadata.items()],
        "sentences": content.sentences.starts,
        "is_flow": not any(map(_is_concept, related)) and len(content.sentences.starts) > 2,
        "actions": actions_to_draw(record),
        "is_complete": is_gold and record.relations is not None and record.coverage == EVERYTHING,
        "mentions": [(*region, ids) for region, ids in regions.ids.items()],
        "entities": [*map(_entity, numbers)],
        "relations": [
            {
                "head": numbers[relation.head],
                "tail": numbers[relation.tail],
                "label": relation.label,
                "score": relation.score,
                "evidence": relation.evidence,
                "verdict": verdict,
            }
            for relation, verdict in relations
        ],
    }


def _entity(entity: Entity) -> dict[str, Any]:
    return {
        "id": entity.id,
        "label": entity.label,
        "mentions": entity.mentions,
        "whole_id": id_of_whole(entity),
        "kb_id": entity.id if entity.linked else "",
        "url": concept_url(Concept.of(entity.label, entity.id)) if entity.linked else None,
    }


def _grouping(relations: Iterable[Relation]) -> Grouping:
    """The files do not say what the model's relations were between, but their entities show it."""
    has_concepts = any(_is_concept(own.head) or _is_concept(own.tail) for own in relations)
    return "entity" if has_concepts else "mention"


def _compare(
    records: Sequence[Record],
    references: Sequence[Record],
    symmetric: Sequence[str],
    matching: Matching | None,
) -> list[list[Judged]]:
    grouping = _grouping(r for own in (*records, *references) for r in own.relations or ())
    golds = [
        Gold(own.content(), own.relations or [], grouping, symmetric, own.coverage)
        for own in references
    ]
    check_is_gold(golds)
    has_ids = any(is_linked(mention.kb_id) for own in records for mention in own.mentions)
    _, outcomes = match_all(golds, [own.relations or [] for own in records], matching, has_ids)
    return [[*map(_judged, own)] for own in outcomes]


def _judged(outcome: Outcome) -> Judged:
    if outcome.predicted:
        return outcome.predicted, "correct" if outcome.gold else "wrong"
    assert outcome.gold
    return outcome.gold, "missed"


def _is_concept(entity: Entity) -> bool:
    return entity.linked or len(entity.mentions) > 1
