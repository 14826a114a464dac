"""What a Doc carries in `user_data`.

Only plain values are stored, since others break `DocBin`, `Doc.copy` or `n_process`.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from spacy.tokens import Doc

from .annotation import Group, Link
from .errors import DocRelError

_KEY = "_spacy_docrel"
_VERSION = 1


def load_links(doc: Doc) -> list[Link] | None:
    """Return the Doc's links, or None if it is not annotated."""
    stored = _load(doc)
    if "links" not in stored:
        return None
    groups = [
        Group(name, label, _offsets(mentions), linked)
        for name, label, mentions, linked in stored["groups"]
    ]
    return [
        Link(groups[head], label, groups[tail], score, _offsets(evidence), is_cross)
        for head, label, tail, score, evidence, is_cross in stored["links"]
    ]


def store_prediction(doc: Doc, links: Sequence[Link], component: str) -> None:
    """Replace the links, except those that components of other names predicted."""
    # Links that no component predicted have no entry, and drop out here.
    earlier = zip(load_links(doc) or (), _load(doc).get("components", ()), strict=False)
    kept = [(link, name) for link, name in earlier if name != component]
    store_links(doc, [*(link for link, _ in kept), *links])
    _store(doc, components=[name for _, name in kept] + [component] * len(links))


def store_links(doc: Doc, links: Iterable[Link]) -> None:
    rows: dict[Group, int] = {}
    stored_links = [
        (
            rows.setdefault(link.head, len(rows)),
            link.label,
            rows.setdefault(link.tail, len(rows)),
            link.score,
            link.evidence,
            link.is_cross_sentence,
        )
        for link in links
    ]
    _store(doc, groups=[tuple(group) for group in rows], links=stored_links, components=[])


def load_source(doc: Doc) -> tuple[str, dict[str, Any]]:
    """Return the document's ID, and the details that only its file format has."""
    stored = _load(doc)
    return stored.get("id", ""), stored.get("details", {})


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
