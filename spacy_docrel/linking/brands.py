"""Brand names of drugs, which the vocabularies lack."""

from functools import cache
from importlib.resources import files

from .keys import CHEMICAL, Words, name_words

BRANDS = files("spacy_docrel") / "data" / "brands.tsv"


def generic_name(brand: Words) -> Words | None:
    return _table().get(brand)


@cache
def _table() -> dict[Words, Words]:
    rows = (line.split("\t") for line in BRANDS.read_text("utf-8").splitlines())
    return {name_words(brand, CHEMICAL): name_words(generic, CHEMICAL) for brand, generic in rows}
