"""spaCy's own `.spacy` files, which hold Docs as they are."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin

from ..errors import DocRelError
from .report import Report


def read(path: Path, nlp: Language, encoding: str, report: Report) -> Iterator[Doc]:
    try:
        docs = DocBin().from_disk(path)
    except (ValueError, KeyError, TypeError) as error:
        raise DocRelError(
            f"{path}: this is not a whole .spacy file. Convert its source again."
        ) from error
    yield from docs.get_docs(nlp.vocab)


def write(docs: Iterable[Doc], path: Path, report: Report) -> None:
    DocBin(docs=docs, store_user_data=True).to_disk(path)
