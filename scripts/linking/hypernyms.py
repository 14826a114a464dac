"""List the ancestors of each disease in MeSH."""

import gzip
from pathlib import Path

from spacy_docrel.document.identifiers import bare_id
from spacy_docrel.formats.files.opening import replacing

from ..command import run
from .vocabularies import read_vocabularies


def main(output: Path) -> None:
    lines = (
        " ".join(map(bare_id, [disease, *sorted(ancestors)]))
        for disease, ancestors in sorted(read_vocabularies().ancestors.items())
        if ancestors
    )
    with replacing(output) as draft:
        draft.write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    run(main)
