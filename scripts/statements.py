"""How often a pipeline finds a side effect in single sentences that do and do not state one.

The wordings of assets/wordings.yml are filled with related pairs of CDR dev. The real sentences are
the tenth of ADE and PHEE that no training sees.
"""

from collections.abc import Iterable, Iterator, Sequence
from statistics import mean
from typing import Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc

from spacy_docrel import get_relations
from spacy_docrel.document.annotation import Mention
from spacy_docrel.formats.record import Record, to_doc
from spacy_docrel.pipeline.loading import load_pipeline
from spacy_docrel.pipeline.running import extract

from .biomed import sentences
from .command import run
from .corpora import ROOT, find_corpus

_SIDE_EFFECTS = ("CID", "cause")
_N_PAIRS = 50


def statements(wording: str, names: Sequence[tuple[str, str]], nlp: Language) -> Iterator[Doc]:
    for chemical, disease in names:
        slots = {"chemical": chemical, "disease": disease}
        slots |= {slot.title(): name[0].upper() + name[1:] for slot, name in slots.items()}
        text = wording.format(**slots)
        mentions = [
            Mention(start := text.index(name), start + len(name), slot.title())
            for slot, name in slots.items()
            if f"{{{slot}}}" in wording
        ]
        yield to_doc(Record("", text, mentions), nlp)


def related_names() -> list[tuple[str, str]]:
    firsts = (get_relations(doc)[0] for doc in find_corpus("cdr").read("dev"))
    names = [(rel.head.text.lower(), rel.tail.text.lower()) for rel in firsts]
    return [(head, tail) for head, tail in names if head not in tail][:_N_PAIRS]


def share_found(docs: Iterable[Doc]) -> float:
    return mean(any(own.label in _SIDE_EFFECTS for own in get_relations(doc)) for doc in docs)


def report(nlp: Language, each_wording: bool) -> None:
    names = related_names()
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


def main(model: str, each_wording: bool = False) -> None:
    report(load_pipeline(model), each_wording)


if __name__ == "__main__":
    run(main)
