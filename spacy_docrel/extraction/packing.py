"""Documents and their report as bytes, for other processes and for the disk. Never a pickle."""

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, cast

import srsly
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..document.annotation import Entity, Mention, Relation
from ..formats.record import Document, Record
from ..formats.report import Report


class Unpacked(NamedTuple):
    documents: list[Document]
    report: Report
    warnings: Sequence[str]


def pack(documents: Sequence[Document], report: Report, warnings: Iterable[str] = ()) -> bytes:
    docs = [document for document in documents if isinstance(document, Doc)]
    rows = [None if isinstance(own, Doc) else _row(own) for own in documents]
    # JSON, since a refused document may hold what msgpack cannot.
    account = json.dumps([report.totals, report.notes, report.first_places, report.refused])
    doc_bin = DocBin(docs=docs, store_user_data=True).to_bytes() if docs else None
    return zlib.compress(srsly.msgpack_dumps([rows, doc_bin, account, list(warnings)]), level=1)


def unpack(content: bytes, vocab: Vocab | None = None) -> Unpacked:
    unpacked = srsly.msgpack_loads(zlib.decompress(content), use_list=False)
    rows, doc_bin, account, warnings = cast(tuple, unpacked)
    docs = DocBin().from_bytes(doc_bin).get_docs(vocab or Vocab()) if doc_bin else iter(())
    totals, notes, first_places, refused = json.loads(account)
    report = Report(True, Counter(totals), Counter(notes), first_places, refused)
    return Unpacked([_record(*row) if row else next(docs) for row in rows], report, warnings)


def _row(record: Record) -> tuple:
    return (
        record.id,
        record.text,
        record.mentions,
        record.relations,
        record.details,
        record.metadata,
    )


def _record(
    name: str, text: str, mentions: Any, relations: Any, details: dict, metadata: dict
) -> Record:
    record = Record(name, text, [*map(Mention._make, mentions)], None, details, metadata=metadata)
    if relations is not None:
        record.relations = [
            Relation(Entity(*h), label, Entity(*t), *rest) for h, label, t, *rest in relations
        ]
    return record
