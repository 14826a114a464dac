"""TSV and CSV: one row for each relation."""

import csv
from collections.abc import Iterable
from pathlib import Path

from ..annotation import Group
from ..files import create_text
from .record import Record
from .report import Report

COLUMNS = (
    *("doc_id", "head_id", "head_text", "head_label", "label"),
    *("tail_id", "tail_text", "tail_label", "score", "evidence"),
)


def write(records: Iterable[Record], path: Path, report: Report, *, delimiter: str) -> None:
    with create_text(path) as file:
        writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
        writer.writerow(COLUMNS)
        for record in records:
            text = record.text
            for link in record.links or ():
                score = "" if link.score is None else f"{link.score:.4f}"
                evidence = " ".join(text[start:end] for start, end in link.evidence)
                row = record.id, *_entity(link.head, text), link.label, *_entity(link.tail, text)
                writer.writerow(map(_cell, (*row, score, evidence)))


def _entity(group: Group, text: str) -> tuple[str, str, str]:
    return group.id, text[slice(*group.mentions[0])] if group.mentions else "", group.label


def _cell(value: str) -> str:
    """Keep a row on one line, and keep a spreadsheet from running text as a formula."""
    value = " ".join(value.split())
    return f"'{value}" if value.startswith(("=", "+", "-", "@")) else value
