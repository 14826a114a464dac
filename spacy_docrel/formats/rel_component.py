"""The relations of spaCy's `rel_component` tutorial, which its Docs have in `doc._.rel`."""

from typing import Any

from spacy.tokens import Doc

from ..document.annotation import Relation, entity_of
from ..document.mentions import mention_from_span
from ..document.storage import load_relations, store_relations
from .report import Report
from .standoff import STALE_RELATIONS

_KEY: Any = ("._.", "rel", None, None)
_THRESHOLD = 0.5


def with_tutorial_relations(doc: Doc, place: object, report: Report) -> Doc:
    """It maps the first tokens of two entities to a score for each label: 1 or 0, if it is gold."""
    pairs = doc.user_data.get(_KEY)
    if not isinstance(pairs, dict) or load_relations(doc) is not None:
        return doc
    entities = {span.start: entity_of(mention_from_span(span)) for span in doc.ents}
    rows = [(*pair, *own) for pair, scores in pairs.items() for own in scores.items()]
    is_gold = all(score in (0, 1) for *_, score in rows)
    relations = []
    for head, tail, label, score in (row for row in rows if row[3] >= _THRESHOLD):
        if head in entities and tail in entities:
            ends = entities[head], str(label), entities[tail]
            relations.append(Relation(*ends, None if is_gold else float(score)))
        else:
            report.note(STALE_RELATIONS, place)
    store_relations(doc, relations)
    return doc
