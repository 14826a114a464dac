"""A table of the wrong and the missed relations, with their sentences."""

import csv
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ..formats.files.opening import create_text, format_suffix
from ..formats.record import Record
from ..formats.regions import with_evidence
from ..formats.table import COLUMNS, cells, rows_of
from .matching import Outcome


def write_errors(records: Iterable[Record], outcomes: Iterable[list[Outcome]], path: Path) -> None:
    """`records` are the annotated gold documents, and `outcomes` those of each."""
    with create_text(path) as file:
        delimiter = "," if format_suffix(path) == ".csv" else "\t"
        writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
        writer.writerow(["error", *COLUMNS])
        for record, own in zip(records, outcomes, strict=True):
            sentences = record.content().sentences
            errors = {
                "wrong": [o.predicted for o in own if o.predicted and not o.gold],
                "missed": [o.gold for o in own if o.gold and not o.predicted],
            }
            for kind, relations in errors.items():
                shown = [with_evidence(relation, sentences) for relation in relations]
                rows = rows_of(replace(record, relations=shown))
                writer.writerows([kind, *cells(row)] for row in rows)
