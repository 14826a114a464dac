"""What a Doc carries in `user_data`.

Only plain values are stored, since others break `DocBin`, `Doc.copy` or `n_process`.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from spacy.tokens import Doc

from ..errors import DocRelError
from .annotation import Entity, Mention, Offsets, Relation
from .coverage import EVERYTHING, Coverage

_KEY = "_spacy_docrel"
_VERSION = 1


def load_relations(doc: Doc) -> list[Relation] | None:
    """Return the Doc's relations, or None if it is not annotated."""
    stored = _load(doc)
    if "links" not in stored:
        return None
    entities = [
        Entity(name, label, _offsets(mentions), linked)
        for name, label, mentions, linked in stored["groups"]
    ]
    return [
        Relation(entities[head], label, entities[tail], score, _offsets(evidence), is_cross)
        for head, label, tail, score, evidence, is_cross in stored["links"]
    ]


def store_prediction(doc: Doc, relations: Sequence[Relation], component: str) -> None:
    """Replace the relations, except those that components of other names predicted."""
    # Relations that no component predicted have no entry, and drop out here.
    earlier = zip(load_relations(doc) or (), _load(doc).get("components", ()), strict=False)
    kept = [(relation, name) for relation, name in earlier if name != component]
    store_relations(doc, [*(relation for relation, _ in kept), *relations])
    _store(doc, components=[name for _, name in kept] + [component] * len(relations))
    store_coverage(doc, EVERYTHING)


def store_relations(doc: Doc, relations: Iterable[Relation]) -> None:
    rows: dict[Entity, int] = {}
    stored_relations = [
        (
            rows.setdefault(relation.head, len(rows)),
            relation.label,
            rows.setdefault(relation.tail, len(rows)),
            relation.score,
            relation.evidence,
            relation.is_cross_sentence,
        )
        for relation in relations
    ]
    # The stored names of entities and relations are those of format 1.
    _store(doc, groups=[*map(tuple, rows)], links=stored_relations, components=[])


def load_coverage(doc: Doc) -> Coverage:
    return Coverage(**_load(doc).get("coverage", {}))


def store_coverage(doc: Doc, coverage: Coverage) -> None:
    if coverage != load_coverage(doc):
        _store(doc, coverage=coverage._asdict())


def get_doc_id(doc: Doc) -> str | None:
    """Return the ID that the document had in its file, or that `set_doc_id` gave it."""
    return _load(doc).get("id") or None


def set_doc_id(doc: Doc, doc_id: str) -> None:
    """Name the document in whatever it is written to."""
    _store(doc, id=str(doc_id))


def get_metadata(doc: Doc) -> dict[str, str]:
    """Return what the document's file said about it, such as its year and its journal."""
    return dict(_load(doc).get("metadata", {}))


def set_metadata(doc: Doc, metadata: Mapping[str, object]) -> None:
    """Replace the document's metadata. The values are stored as text."""
    _store(doc, metadata={str(key): str(own) for key, own in metadata.items() if own is not None})


def mark_entities_as_predicted(doc: Doc, scores: Mapping[Mention, float]) -> None:
    own = [(mention.start, mention.end, score) for mention, score in scores.items()]
    _store(doc, predicted_entities=True, mention_scores=own)


def load_mention_scores(doc: Doc) -> dict[Offsets, float]:
    """Return how sure the NER was of each mention that it found."""
    return {(start, end): score for start, end, score in _load(doc).get("mention_scores", ())}


def has_predicted_entities(doc: Doc) -> bool:
    return bool(_load(doc).get("predicted_entities"))


def load_source(doc: Doc) -> tuple[str, dict[str, Any]]:
    """Return the document's ID, and the details that only its file format has."""
    stored = _load(doc)
    return stored.get("id", ""), stored.get("details", {})


def store_detail(doc: Doc, name: str, value: object) -> None:
    _store(doc, details={**load_source(doc)[1], name: value})


def store_source(doc: Doc, doc_id: str, details: dict[str, Any]) -> None:
    _store(doc, id=doc_id, details=details)


def _load(doc: Doc) -> dict[str, Any]:
    stored = doc.user_data.get(_KEY)
    if stored is None:
        return {}
    if stored["version"] > _VERSION:
        raise DocRelError("This Doc was saved by a newer spacy-docrel. Upgrade to read it.")
    if stored["length"] != _text_length(doc):
        raise DocRelError(
            "This Doc's relations were copied from a different text. Slice Docs without "
            "`copy_user_data`, and run the pipeline on the slice."
        )
    return stored


def _store(doc: Doc, **values: Any) -> None:
    # A new dict, because shallow copies of the Doc share the old one.
    doc.user_data[_KEY] = {**_load(doc), "version": _VERSION, "length": _text_length(doc), **values}


def _text_length(doc: Doc) -> int:
    return doc[-1].idx + len(doc[-1].text_with_ws) if len(doc) else 0


def _offsets(pairs: Iterable[Iterable[int]]) -> tuple[tuple[int, int], ...]:
    return tuple((start, end) for start, end in pairs)
