"""spaCy's own `.spacy` files, which hold Docs as they are."""

import struct
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import srsly
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from ..document.storage import get_doc_id
from ..errors import DocRelError
from .files.opening import create_binary, open_binary
from .files.source import Source
from .rel_component import with_tutorial_relations
from .report import Report

# A DocBin is one compressed msgpack map. These entries have something for each Doc.
_BYTES = ("tokens", "spaces", "lengths")
_LISTS = ("cats", "flags", "span_groups", "user_data")
_MAP, _BYTES_32, _LIST_32 = b"\xde", b"\xc6", b"\xdd"
_SPAN = struct.Struct(">QQQllll")
_MAX_BYTES = 2**32 - 1


def read(source: Source) -> Iterator[Doc]:
    with open_binary(source.path) as file:
        saved = file.read()
    try:
        for doc in DocBin().from_bytes(saved).get_docs(source.vocab or Vocab()):
            yield with_tutorial_relations(doc, source.path, source.report)
    except (ValueError, LookupError, TypeError, AttributeError, AssertionError) as error:
        raise DocRelError(
            f"{source.path}: this is not a whole .spacy file. Convert its source again."
        ) from error


def write(docs: Iterable[Doc], path: Path, report: Report) -> None:
    """Write what `DocBin.to_disk` would, but gathered on disk. For 1,000 abstracts this takes
    0.5 s and 5 MB, where DocBin takes 1.2 s and 155 MB, and more with every further one."""
    empty, pack = DocBin(), srsly.msgpack.Packer(use_bin_type=True).pack
    with ExitStack() as stack:
        spools = {k: stack.enter_context(TemporaryFile(dir=path.parent)) for k in _BYTES + _LISTS}
        hashes: set[int] = set()
        strings, n_docs = {""}, 0
        for n_docs, doc in enumerate(docs, start=1):
            tokens = doc.to_array(empty.attrs)
            for key, content in _entries(doc, tokens, pack, report).items():
                spools[key].write(content)
            if spools["tokens"].tell() > _MAX_BYTES:
                raise DocRelError(
                    f"A .spacy file cannot hold {n_docs:,} such documents. Convert the "
                    "input in parts, into one folder, or write another format."
                )
            names = (name for own in doc.spans.values() for s in own for name in _names(s))
            new = {*tokens[tokens > 0].tolist(), *names} - hashes
            store: Any = doc.vocab.strings  # its stubs do not know that it takes hashes
            known = {key: store[key] for key in new if key in store}
            hashes.update(known)
            strings.update(known.values())
        shared = {"version": empty.version, "attrs": empty.attrs, "strings": sorted(strings)}
        file, deflate = stack.enter_context(create_binary(path)), zlib.compressobj(level=1)
        file.write(deflate.compress(_MAP + (len(shared) + len(spools)).to_bytes(2, "big")))
        file.writelines(deflate.compress(pack(key) + pack(shared[key])) for key in shared)
        for key, spool in spools.items():
            kind, size = (_BYTES_32, spool.tell()) if key in _BYTES else (_LIST_32, n_docs)
            file.write(deflate.compress(pack(key) + kind + size.to_bytes(4, "big")))
            spool.seek(0)
            file.writelines(map(deflate.compress, iter(partial(spool.read, 2**20), b"")))
        file.write(deflate.flush())


def _entries(
    doc: Doc, tokens: np.ndarray, pack: Callable[[object], bytes], report: Report
) -> dict[str, bytes]:
    groups = defaultdict(list)
    for key, own in doc.spans.items():
        spans = [_SPAN.pack(*_names(s), s.start, s.end, s.start_char, s.end_char) for s in own]
        groups[pack({"name": own.name, "attrs": own.attrs, "spans": spans})].append(key)
    return {
        "tokens": tokens.tobytes(),
        "spaces": doc.to_array("SPACY").astype(bool).tobytes(),
        "lengths": np.int32(len(doc)).tobytes(),
        "cats": pack(doc.cats),
        "flags": pack({"has_unknown_spaces": doc.has_unknown_spaces}),
        "span_groups": pack(pack(dict(groups) or [])),
        "user_data": pack(pack(storable_user_data(doc, report, pack))),
    }


def storable_user_data(doc: Doc, report: Report, pack: Callable = srsly.msgpack_dumps) -> dict:
    """Leave out what no `.spacy` file can hold, such as the Spans of scispaCy's abbreviations."""
    storable = {}
    for key, value in doc.user_data.items():
        try:
            pack(value)
            storable[key] = value
        except TypeError:
            name = key[1] if isinstance(key, tuple) and key[0] == "._." else key
            report.note(f"Values of {name!r} left out, as spaCy cannot save them", get_doc_id(doc))
    return storable


def _names(span: Span) -> tuple[int, int, int]:
    return span.id, span.kb_id, span.label
