"""spaCy's own `.spacy` files, which hold Docs as they are."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
import srsly
from spacy.tokens import Doc, DocBin
from spacy.util import minibatch
from spacy.vocab import Vocab

from ..errors import DocRelError
from ..files import create_binary, open_binary
from .report import Report
from .source import Source

# A DocBin is one compressed msgpack map. These entries have something for each Doc.
_BYTES = ("tokens", "spaces", "lengths")
_LISTS = ("cats", "flags", "span_groups", "user_data")
_MAP, _BYTES_32, _LIST_32 = b"\xde", b"\xc6", b"\xdd"
_MAX_BYTES = 2**31 - 1


def read(source: Source) -> Iterator[Doc]:
    with open_binary(source.path) as file:
        saved = file.read()
    try:
        yield from DocBin().from_bytes(saved).get_docs(source.vocab or Vocab())
    except (ValueError, LookupError, TypeError, AssertionError) as error:
        raise DocRelError(
            f"{source.path}: this is not a whole .spacy file. Convert its source again."
        ) from error


def write(docs: Iterable[Doc], path: Path, report: Report) -> None:
    """Write what `DocBin.to_disk` would, but gather it on disk. In memory it takes 100 KB a Doc."""
    with ExitStack() as stack:
        spools = {k: stack.enter_context(TemporaryFile(dir=path.parent)) for k in _BYTES + _LISTS}
        strings: set[str] = set()
        n_docs, part = 0, DocBin()
        for batch in minibatch(docs, 64):
            part = DocBin(docs=batch, store_user_data=True)
            n_docs += len(part)
            strings |= part.strings
            for key in ("tokens", "spaces"):
                spools[key].writelines(array.tobytes() for array in getattr(part, key))
            spools["lengths"].write(np.array([*map(len, part.tokens)], np.int32).tobytes())
            for key in _LISTS:
                spools[key].writelines(map(srsly.msgpack_dumps, getattr(part, key)))
            if spools["tokens"].tell() > _MAX_BYTES:
                raise DocRelError(
                    f"spaCy cannot load a file of over {n_docs:,} such documents. Convert the "
                    "input in parts, into one folder, or write another format."
                )
        file, packer = stack.enter_context(create_binary(path)), zlib.compressobj(level=1)
        shared = {"version": part.version, "attrs": part.attrs, "strings": sorted(strings)}
        file.write(packer.compress(_MAP + (len(shared) + len(spools)).to_bytes(2, "big")))
        for entry in shared.items():
            file.write(packer.compress(b"".join(map(srsly.msgpack_dumps, entry))))
        for key, spool in spools.items():
            kind, size = (_BYTES_32, spool.tell()) if key in _BYTES else (_LIST_32, n_docs)
            file.write(packer.compress(srsly.msgpack_dumps(key) + kind + size.to_bytes(4, "big")))
            spool.seek(0)
            while block := spool.read(2**20):
                file.write(packer.compress(block))
        file.write(packer.flush())
