"""How often a pipeline finds a relation in single sentences that do and do not state one.

The wordings of assets/wordings.yml and assets/denials.yml are filled with related pairs of the dev
sets. The real sentences are the tenth of ADE and PHEE that no training sees.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import mean
from typing import Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc

from spacy_docrel import get_relations
from spacy_docrel.document.annotation import Mention
from spacy_docrel.document.identifiers import standard_type
from spacy_docrel.formats.record import Record, to_doc
from spacy_docrel.pipeline.loading import load_pipeline, relation_component
from spacy_docrel.pipeline.running import extract

from .biomed import sentences
from .command import run
from .corpora import ROOT, find_corpus

_SIDE_EFFECTS = ("CID", "cause")
_N_PAIRS = 50

Names = Mapping[str, str]  # by entity type


def statements(wording: str, pairs: Sequence[Names], nlp: Language) -> Iterator[Doc]:
    for names in pairs:
        slots = {
            **names,
            **{own.title(): name[0].upper() + name[1:] for own, name in names.items()},
        }
        text = wording.format(**slots)
        mentions = [
            Mention(start := text.index(name), start + len(name), slot.title())
            for slot, name in slots.items()
            if f"{{{slot}}}" in wording
        ]
        yield to_doc(Record("", text, mentions), nlp)


def related_names(docs: Iterable[Doc], types: Sequence[str]) -> list[Names]:
    """Take from each document the first related pair of these two types."""
    firsts = (next(_related(doc, types), None) for doc in docs)
    return [own for own in firsts if own and own[types[0]] not in own[types[1]]][:_N_PAIRS]


def _related(doc: Doc, types: Sequence[str]) -> Iterator[Names]:
    for relation in get_relations(doc):
        names = {standard_type(end.label): end.text for end in (relation.head, relation.tail)}
        if names.keys() == {*types}:
            yield {own: name if own == "gene" else name.lower() for own, name in names.items()}


def share_found(docs: Iterable[Doc], labels: Sequence[str] = _SIDE_EFFECTS) -> float:
    return mean(any(own.label in labels for own in get_relations(doc)) for doc in docs)


def report_side_effects(nlp: Language, each_wording: bool) -> None:
    names = related_names(find_corpus("cdr").read("dev"), ["chemical", "disease"])
    wordings: Any = srsly.read_yaml(ROOT / "assets" / "wordings.yml")
    print("| Sentences | Taken for a side effect |\n| --- | --- |")
    for kind, own in wordings.items():
        shares = {w: share_found(extract(nlp, statements(w, names, nlp))) for w in own}
        for title, share in [
            (kind, mean(shares.values())),
            *(shares.items() if each_wording else ()),
        ]:
            print(f"| {title} | {share:.0%} |")
    real = {
        "Real, with an effect": [own for own in sentences.with_effects() if own.effects],
        "Real, without": sentences.without_effects(),
    }
    for kind, every in real.items():
        docs = nlp.pipe(own.text for own in every if sentences.is_held_out(own.text))
        with_both = (d for d in docs if {"Chemical", "Disease"} <= {span.label_ for span in d.ents})
        print(f"| {kind} | {share_found(with_both):.0%} |")


def report_denials(nlp: Language) -> None:
    dev, labels = find_corpus("biored").read("dev"), relation_component(nlp).labels
    wordings: Any = srsly.read_yaml(ROOT / "assets" / "denials.yml")
    print("| Types | Related where stated | Related where denied |\n| --- | --- | --- |")
    for types, rows in wordings.items():
        names = related_names(dev, types.lower().split())
        stated, denied = (
            share_found(extract(nlp, (d for w in own for d in statements(w, names, nlp))), labels)
            for own in zip(*rows, strict=True)
        )
        print(f"| {types} | {stated:.0%} | {denied:.0%} |")


def main(model: str, each_wording: bool = False) -> None:
    report_side_effects(nlp := load_pipeline(model), each_wording)
    if "gene" in relation_component(nlp).learned.schema.entity_types:
        report_denials(nlp)


if __name__ == "__main__":
    run(main)
