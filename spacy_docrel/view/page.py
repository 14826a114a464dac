"""Filling the page with documents, and with the verdict on each relation if there is gold."""

import base64
import hashlib
import html
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import islice
from string import Template
from typing import Any

from spacy.tokens import Doc

from ..document.annotation import Entity, Relation
from ..document.entities import Grouping
from ..document.gold import Gold
from ..document.identifiers import is_linked
from ..errors import DocRelError
from ..evaluation.matching import Matching, Outcome, check_is_gold, match_all
from ..formats.record import Document, Record, as_record

MAX_DOCUMENTS = 2_000

# A relation, and whether it is correct, wrong or missed.
Judged = tuple[Relation, str | None]


@dataclass(frozen=True)
class Page:
    """A notebook shows it. `html` is the whole page, to save."""

    html: str
    height: int = 640

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="Relations" sandbox="allow-scripts" srcdoc="{html.escape(self.html)}" '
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
    data = [_describe(*pair) for pair in zip(records, judged, strict=True)]
    folder = files(__package__)
    script = "".join((folder / name).read_text("utf-8") for name in ("graph.js", "page.js"))
    return Template((folder / "page.html").read_text("utf-8")).substitute(
        style=(folder / "page.css").read_text("utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=json.dumps(data, ensure_ascii=False, allow_nan=False).replace("<", "\\u003c"),
    )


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


def _describe(record: Record, relations: Sequence[Judged]) -> dict[str, Any]:
    entities = [
        *dict.fromkeys(
            entity for relation, _ in relations for entity in (relation.head, relation.tail)
        )
    ]
    numbers = {entity: number for number, entity in enumerate(entities)}
    sentences = record.content().sentences
    places = {mention[:2]: mention.label for mention in record.mentions}
    return {
        "id": record.id,
        "text": record.text,
        "metadata": [*record.metadata.items()],
        "sentences": sentences.starts,
        "is_flow": not any(map(_is_concept, entities)) and len(sentences.starts) > 2,
        "mentions": [(*offsets, label) for offsets, label in places.items()],
        "entities": [{"id": e.id, "label": e.label, "mentions": e.mentions} for e in entities],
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


def _compare(
    records: Sequence[Record],
    references: Sequence[Record],
    symmetric: Sequence[str],
    matching: Matching | None,
) -> list[list[Judged]]:
    # The files do not say what the model's relations were between, but their entities show it.
    relations = (relation for own in (*records, *references) for relation in own.relations or ())
    has_concepts = any(_is_concept(r.head) or _is_concept(r.tail) for r in relations)
    grouping: Grouping = "entity" if has_concepts else "mention"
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
