"""List the brand names that running text gives, as in "atorvastatin (Lipitor)"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer
from spacy.tokens import Doc

from spacy_docrel.formats.files.opening import replacing
from spacy_docrel.linking.brands import generic_name
from spacy_docrel.linking.dictionary import Dictionary
from spacy_docrel.linking.forms import is_generic
from spacy_docrel.linking.keys import CHEMICAL, name_words
from spacy_docrel.linking.lexicon import Origin
from spacy_docrel.pipeline import bundles
from spacy_docrel.pipeline.concept_linker import packaged_linker

from ..biomed.sentences import running_sentences
from ..command import run
from ..number_words import text_files

_BRAND, _MARK = r"\b[A-Z][a-z]{3,}\b", r"(?: ?(?:®|™|\(R\)|\(®\)|\(TM\)))?"
_BRAND_LAST = re.compile(rf" \(({_BRAND}){_MARK}[),;]")
_BRAND_FIRST = re.compile(rf"({_BRAND}){_MARK} \((?=[a-z]{{6}})")
# Such a brand has several drugs in it.
_COMBINED = re.compile(r"(?:[/+-]|\b(?:plus|with)) ?$|(?<!\) )(?<!, )\band $")
_PLURAL = re.compile(r"[^u]s$")
_AGREEING_SHARE = 0.75
# A model read the list, and found these to be firms, authors, plain words or another drug's.
_NO_BRANDS = re.compile(
    "Activelle|Akorn|Alfasan|Alkaloida|Angelini|Biolegend|Claris|Cole|Combivent|Crest|Dako|Daleke|"
    "Disprosan|Emax|Genfarma|Gibco|Grynkiewicz|Hextend|Iran|Jalkanen|Kamimura|Lamar|Monovette|"
    "Myasnikov|Niacor|Osburn|Ovine|Pape|Pertwee|Pharmalgen|Retard|Sandoz|Ultralente|Vehicle|"
    "Vizamyl|Wako"
)


def main(
    texts: Annotated[list[Path], typer.Argument(help="Files with a paragraph on each line.")],
    output: Annotated[Path, typer.Option("--output", "-o")],
) -> None:
    sentences = dict.fromkeys(
        own
        for own in running_sentences(text_files(texts))
        if " (" in own and (_BRAND_LAST.search(own) or _BRAND_FIRST.search(own))
    )
    docs = bundles.load("biomed", exclude=("linker", "doc_relation")).pipe(sentences)
    dictionary = packaged_linker().finders[CHEMICAL].dictionary
    table = agreed((pair for doc in docs for pair in side_by_side(doc)), dictionary)
    with replacing(output) as draft:
        draft.write_text("".join(f"{a}\t{b}\n" for a, b in sorted(table.items())), "utf-8")


def side_by_side(doc: Doc) -> Iterator[tuple[str, str]]:
    """Yield each capitalised chemical that stands in brackets after another, or the reverse."""
    text, chemicals = doc.text, [span for span in doc.ents if span.label_ == CHEMICAL]
    starts = {span.start_char for span in chemicals}
    brands_before = {own.end(): own for own in _BRAND_FIRST.finditer(text) if own.start() in starts}
    for span in chemicals:
        after = _BRAND_LAST.match(text, span.end_char)
        if after and after.start(1) in starts and not _COMBINED.search(text, 0, span.start_char):
            yield after[1], span.text.lower()
        if (before := brands_before.get(span.start_char)) and text.startswith(")", span.end_char):
            yield before[1], span.text.lower()


def agreed(pairs: Iterable[tuple[str, str]], dictionary: Dictionary) -> dict[str, str]:
    """Keep the new names that nearly always stand beside one known drug."""
    votes: dict[str, list[tuple[int | None, str]]] = defaultdict(list)
    for brand, generic in pairs:
        is_known = dictionary.lexicon.find(name_words(brand, CHEMICAL))
        match = dictionary.match(generic)
        if not is_known and match.is_from(Origin.SYNONYM) and _may_be_brand_of(brand, generic):
            votes[brand].append((match.likeliest, generic))
    table = {}
    for brand, own in votes.items():
        ((best, n_votes),) = Counter(concept for concept, _ in own).most_common(1)
        if n_votes >= _AGREEING_SHARE * len(own):
            table[brand] = min((name for concept, name in own if concept == best), key=len)
    return table


def _may_be_brand_of(brand: str, generic: str) -> bool:
    words = name_words(generic, CHEMICAL)
    # A salt or a plural is no drug. Nor is a brand that the dictionary has from the last table.
    is_drug = not (all(map(is_generic, words)) or _PLURAL.search(generic) or generic_name(words))
    # "Dexa" is only one paper's short form.
    return is_drug and not (generic.startswith(brand.lower()) or _NO_BRANDS.fullmatch(brand))


if __name__ == "__main__":
    run(main)
