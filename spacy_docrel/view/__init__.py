"""Documents with their relations, as one page that needs nothing but a browser."""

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

from ..annotation import Group, Link
from ..errors import DocRelError
from ..formats.record import Document, Record, as_record
from ..gold import Gold
from ..sentences import split_sentences

MAX_DOCUMENTS = 2_000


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
    documents: Iterable[Document], gold: Iterable[Document] | None, symmetric: Sequence[str]
) -> str:
    records = [as_record(d, n) for n, d in enumerate(islice(documents, MAX_DOCUMENTS + 1), 1)]
    if len(records) > MAX_DOCUMENTS:
        raise DocRelError(f"A page holds {MAX_DOCUMENTS:,} documents. Choose some with --first.")
    references = _references(records, gold) if gold is not None else [None] * len(records)
    data = [_describe(*pair, symmetric) for pair in zip(records, references, strict=True)]
    folder = files(__package__)
    script = "".join((folder / name).read_text("utf-8") for name in ("graph.js", "page.js"))
    return Template((folder / "page.html").read_text("utf-8")).substitute(
        style=(folder / "page.css").read_text("utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=json.dumps(data, ensure_ascii=False, allow_nan=False).replace("<", "\\u003c"),
    )


def _references(records: Sequence[Record], gold: Iterable[Document]) -> list[Record | None]:
    """Match by text, since Docs made in Python have no IDs. An ID decides among equal texts."""
    by_text: dict[str, list[Record]] = {_spaced(record.text): [] for record in records}
    for number, document in enumerate(gold, start=1):
        if (same := by_text.get(_spaced(document.text))) is not None:
            same += [own for own in [as_record(document, number)] if own.links is not None]
    if missing := [record.id for record in records if not by_text[_spaced(record.text)]]:
        raise DocRelError(
            f"The gold data has no annotated document with the text of {missing[0]}. "
            "Give the corpus that was predicted on."
        )
    return [max(by_text[_spaced(r.text)], key=lambda own: own.id == r.id) for r in records]


def _spaced(text: str) -> str:
    return text.replace("\n", " ").replace("\r", " ").rstrip()


def _describe(record: Record, reference: Record | None, symmetric: Sequence[str]) -> dict[str, Any]:
    links: list[tuple[Link, str | None]] = [(link, None) for link in record.links or ()]
    if reference is not None:
        links = _compare(record.links or [], reference, symmetric)
    groups = [*dict.fromkeys(group for link, _ in links for group in (link.head, link.tail))]
    numbers = {group: number for number, group in enumerate(groups)}
    sentences = split_sentences(record.text)
    places = {mention[:2]: mention.label for mention in record.mentions}
    return {
        "id": record.id,
        "text": record.text,
        "sentences": sentences.starts,
        "is_flow": not any(map(_is_concept, groups)) and len(sentences.starts) > 2,
        "mentions": [(*offsets, label) for offsets, label in places.items()],
        "entities": [{"id": g.id, "label": g.label, "mentions": g.mentions} for g in groups],
        "relations": [
            {
                "head": numbers[link.head],
                "tail": numbers[link.tail],
                "label": link.label,
                "score": link.score,
                "evidence": link.evidence,
                "verdict": verdict,
            }
            for link, verdict in links
        ],
    }


def _compare(
    links: list[Link], reference: Record, symmetric: Sequence[str]
) -> list[tuple[Link, str | None]]:
    gold_links = reference.links or []
    has_concepts = any(_is_concept(g) for k in [*links, *gold_links] for g in (k.head, k.tail))
    gold = Gold(
        reference.text,
        reference.content.mentions,
        gold_links,
        grouping="entity" if has_concepts else "mention",
        symmetric=symmetric,
    )
    facts = [gold.fact(link) for link in links]
    missed = gold.facts.keys() - facts
    return [
        *(
            (k, "correct" if f in gold.facts else "wrong")
            for k, f in zip(links, facts, strict=True)
        ),
        *((k._replace(score=None), "missed") for f, k in gold.facts.items() if f in missed),
    ]


def _is_concept(group: Group) -> bool:
    return group.linked or len(group.mentions) > 1
