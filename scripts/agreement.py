"""How far a pipeline's answers change with the way in which a text was typed or pasted."""

import re
import textwrap
import unicodedata
from collections.abc import Callable, Iterable

from spacy.scorer import PRFScore
from spacy.tokens import Doc

from spacy_docrel import get_relations
from spacy_docrel.document.plain_text import PlainText
from spacy_docrel.pipeline.loading import load_pipeline

from .command import run
from .corpora import find_corpus


def _each_line(change: Callable[[str], str]) -> Callable[[str], str]:
    return lambda text: "\n".join(map(change, text.split("\n")))


WAYS: dict[str, Callable[[str], str]] = {
    "Wrapped at 72 characters": _each_line(lambda line: textwrap.fill(line, 72)),
    "Wrapped at 40, with CRLF": lambda text: textwrap.fill(text, 40).replace("\n", "\r\n"),
    "No-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "Double spaces": lambda text: text.replace(" ", "  "),
    "Other hyphens": lambda text: text.replace("-", "\u2010"),
    "En dashes and curly quotes": lambda text: text.replace("-", "\u2013").replace("'", "\u2019"),
    "Soft hyphens": lambda text: re.sub(r"(?<=[a-z]{3})([a-z]{3})", "\u00ad\\1", text),
    "Zero-width spaces": lambda text: re.sub("([-/])", "\\1\u200b", text),
    "Ligatures and separate accents": lambda text: (
        unicodedata.normalize("NFD", text).replace("fi", "\ufb01").replace("fl", "\ufb02")
    ),
    "Capitals": str.upper,
}


def main(model: str, corpus: str = "cdr", split: str = "test", first: int = 100) -> None:
    """Print the F1 of the answers for each way against those for the plain text."""
    nlp = load_pipeline(model)
    texts = [doc.text for doc in find_corpus(corpus).read(split)[:first]]
    expected = _answers(nlp.pipe(texts))
    print("| Text | Mentions | With their IDs | Relations |\n" + "| --- " * 4 + "|")
    for way, change in WAYS.items():
        tallies = [PRFScore() for _ in expected]
        for tally, *sets in zip(
            tallies, _answers(nlp.pipe(map(change, texts))), expected, strict=True
        ):
            tally.score_set(*sets)
        print(f"| {way} | {' | '.join(f'{100 * tally.fscore:.1f}' for tally in tallies)} |")


def _answers(docs: Iterable[Doc]) -> tuple[set, set, set]:
    """Offsets differ between the ways, so a mention is known by how many letters precede it."""
    mentions, linked, relations = set(), set(), set()
    for number, doc in enumerate(docs):
        text = doc.text
        for span in doc.ents:
            place = (len(_letters(text[:offset])) for offset in (span.start_char, span.end_char))
            mentions.add(mention := (number, *place, span.label_))
            linked.add((*mention, span.kb_id_))
        for own in get_relations(doc):
            ends = (end.id if end.linked else _letters(end.text) for end in (own.head, own.tail))
            relations.add((number, own.label, *ends))
    return mentions, linked, relations


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, PlainText(text).text.casefold()))


if __name__ == "__main__":
    run(main)
