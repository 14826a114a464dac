"""How often a pipeline finds a relation in short statements that do and do not make one.

The wordings are model-written. Some are also what `short_texts` rewrites training sentences to.
The names are related pairs of CDR dev.
"""

from collections.abc import Iterator, Sequence

from spacy.language import Language
from spacy.tokens import Doc

from spacy_docrel import get_relations
from spacy_docrel.document.annotation import Mention
from spacy_docrel.formats.record import Record, to_doc
from spacy_docrel.pipeline.loading import load_pipeline
from spacy_docrel.pipeline.running import extract

from .command import run
from .corpora import find_corpus

WORDINGS = {
    "causal": (
        "{Chemical} caused {disease}.",
        "The patient developed {disease} after taking {chemical}.",
        "{Chemical} was started. Two weeks later she developed {disease}.",
    ),
    "negated": (
        "{Chemical} did not cause {disease}.",
        "No {disease} was observed with {chemical}.",
        "{Chemical} was not associated with {disease}.",
    ),
    "therapeutic": (
        "{Disease} was treated with {chemical}.",
        "{Chemical} prevented {disease}.",
        "The patient received {chemical} for {disease}.",
    ),
}
_N_PAIRS = 100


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


def main(model: str) -> None:
    nlp, names = load_pipeline(model), related_names()
    print("| Kind | Wording | Taken for a relation |\n| --- | --- | --- |")
    for kind, wordings in WORDINGS.items():
        for wording in wordings:
            docs = extract(nlp, statements(wording, names, nlp))
            share = sum(bool(get_relations(doc)) for doc in docs) / len(names)
            print(f"| {kind} | {wording} | {share:.0%} |")


if __name__ == "__main__":
    run(main)
