"""Build the linker: python -m scripts.linking.build OUTPUT [--with-dev]"""

import gc
from pathlib import Path

from spacy_docrel.formats.files.opening import replacing

from ..command import run
from .documents import linked_documents
from .training import train
from .vocabularies import read_vocabularies


def main(output: Path, with_dev: bool = False) -> None:
    """Build the linker. With --with-dev it also learns from the dev sets of CDR and BioRED."""
    # Millions of names stay alive throughout. Frequent collections would double the time.
    gc.set_threshold(10**7)
    data = train(read_vocabularies(), linked_documents(with_dev)).to_bytes()
    with replacing(output) as draft:
        draft.write_bytes(data)
    print(f"Wrote {output} ({len(data) / 1e6:.1f} MB)")


if __name__ == "__main__":
    run(main)
