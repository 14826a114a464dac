"""Score `wetlab` on WLP-MSTG: with gold entities, and from raw text in several layouts."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_docrel.document.reader import DocReader
from spacy_docrel.document.storage import load_relations
from spacy_docrel.evaluation.matching import match_all
from spacy_docrel.evaluation.scorer import summarise
from spacy_docrel.formats.record import Record, as_records, to_doc
from spacy_docrel.pipeline.loading import load_pipeline
from spacy_docrel.pipeline.running import relate
from spacy_docrel.preparing.plan import gold_of

from ..command import run
from ..corpora import find_corpus

# The corpus has one step on each line.
_STEPS = DocReader(grouping="mention", segmentation="lines")
_FULL_LINE = re.compile(r"^(?=.{73})(.{1,72}) ", re.M)
_COLUMNS = ("rel_p", "rel_r", "rel_f", "rel_intra_f", "rel_inter_f", "rel_calibration_error")


def _wrapped(text: str) -> str:
    while _FULL_LINE.search(text):
        text = _FULL_LINE.sub("\\1\n", text)
    return text


# Each keeps the offsets.
_LAYOUTS: dict[str, Callable[[str], str]] = {
    "Raw text, a step a line": str,
    "Raw text, wrapped at 72 characters": _wrapped,
    "Raw text, as one paragraph": lambda text: text.replace("\n", " "),
}


def main(model: str = "wetlab", split: str = "test") -> None:
    report(load_pipeline(model), list(as_records(find_corpus("mstg").read(split))))


def report(nlp: Language, records: Sequence[Record]) -> None:
    golds = [gold_of(record, _STEPS) for record in records]

    def print_row(title: str, docs: Iterable[Doc]) -> None:
        matching, outcomes = match_all(golds, [load_relations(d) or [] for d in docs], None, False)
        scores = summarise(outcomes, matching)
        print(f"| {title} | {' | '.join(f'{100 * scores[key]:.1f}' for key in _COLUMNS)} |")

    print("| Input | Precision | Recall | F1 | Within a step | Across | Calibration error |")
    print("| --- " * (len(_COLUMNS) + 1) + "|")
    for title, lay_out in _LAYOUTS.items():
        print_row(title, nlp.pipe(lay_out(record.text) for record in records))
    given = [to_doc(replace(record, relations=None), nlp) for record in records]
    print_row("Gold entities", relate(nlp, given))
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in given]
    with nlp.select_pipes(enable="ner"):
        print(f"NER: {100 * nlp.evaluate(examples)['ents_f']:.1f}")


if __name__ == "__main__":
    run(main)
