"""The rows of CSV, TSV and XLSX files, as people and their spreadsheets save them."""

import csv
import datetime
import re
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, count, islice, zip_longest
from typing import Any, NamedTuple

from ...errors import DocRelError
from .archives import check_growth
from .opening import format_suffix
from .source import MAX_CHARACTERS, Source

# A row's place in its file, and its cells.
Row = tuple[str, list[str]]
# Says how much some cells look like the header that a reader wants: 0 for not at all.
HeaderFit = Callable[[Sequence[str]], int]

_SEPARATORS = "\t,;|"
_MAX_ROWS_ABOVE = 50
# XLSX spells a control character, such as a carriage return, as _x000D_.
_ESCAPED = re.compile("_x(00[015][0-9A-F])_")


class Sheet(NamedTuple):
    header: list[str]
    above: list[Row]
    rows: Iterator[Row]

    def fields(self, cells: list[str], place: str) -> dict[str, str]:
        if any(map(str.strip, cells[len(self.header) :])):
            raise DocRelError(
                f"{place}: this row has {len(cells)} cells, and the header {len(self.header)}. "
                "Put quotes around each text that has the separator in it, or name the column."
            )
        return dict(zip_longest(self.header, cells[: len(self.header)], fillvalue=""))


def sheets(source: Source, fit: HeaderFit) -> Iterator[tuple[str, Sheet | None]]:
    """Yield the place of each sheet that is not empty, and the sheet if it has such a header."""
    if format_suffix(source.path) == ".xlsx":
        tables = _worksheets(source)
    else:
        tables = iter([(str(source.path), _separated_rows(source, fit))])
    for place, rows in tables:
        filled = (row for row in rows if any(map(str.strip, row[1])))
        if first := list(islice(filled, _MAX_ROWS_ABOVE)):
            yield place, _sheet(first, filled, fit)


def first_header(source: Source, fit: HeaderFit) -> list[str]:
    """Return the header that fits best at the start of the file, or nothing."""
    if format_suffix(source.path) == ".xlsx":
        return next((sheet.header for _, sheet in sheets(source, fit) if sheet), [])
    return _separator_and_header(source, fit)[1]


def as_text(value: Any) -> str:
    """Return what a cell shows. A whole number may have become a float on its way."""
    if isinstance(value, list | tuple | dict):
        return "; ".join(map(as_text, value))
    if isinstance(value, float):
        return "" if value != value else repr(float(value)).removesuffix(".0")
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def _sheet(first: list[Row], rest: Iterator[Row], fit: HeaderFit) -> Sheet | None:
    number = max(range(len(first)), key=lambda n: fit(first[n][1]))
    if not fit(names := first[number][1]):
        return None
    # Exports that were joined repeat their header.
    rows = (row for row in chain(first[number + 1 :], rest) if row[1] != names)
    return Sheet(_distinct(names), first[:number], rows)


def _distinct(names: Iterable[str]) -> list[str]:
    header: dict[str, None] = {}
    for number, name in enumerate(map(str.strip, names), start=1):
        spellings = (f"{name or 'column'} {n}" for n in count(number))
        header[next(own for own in chain([name], spellings) if own and own not in header)] = None
    return list(header)


def _separator_and_header(source: Source, fit: HeaderFit) -> tuple[str, list[str]]:
    lines = source.start().replace("\0", "").lstrip().split("\n")[:_MAX_ROWS_ABOVE]
    csv.field_size_limit(MAX_CHARACTERS)
    usual = "\t" if format_suffix(source.path) == ".tsv" else ","
    readings = (
        (own, next(csv.reader([line], delimiter=own, skipinitialspace=True)))
        for line in lines
        for own in usual + _SEPARATORS
    )
    separator, cells = max(readings, key=lambda reading: fit(reading[1]))
    return separator, cells if fit(cells) else []


def _separated_rows(source: Source, fit: HeaderFit) -> Iterator[Row]:
    separator, _ = _separator_and_header(source, fit)
    rows = partial(_csv_rows, source, delimiter=separator, skipinitialspace=True, strict=True)
    if separator == "\t":
        # Databases write tabs with no quoting, and then a title may well start with a quote.
        try:
            deque(rows(), maxlen=0)
        except DocRelError:
            return rows(quoting=csv.QUOTE_NONE)
    return rows()


def _csv_rows(source: Source, **dialect: Any) -> Iterator[Row]:
    reader, line = csv.reader((line for _, line in source.lines()), **dialect), 1
    try:
        for cells in reader:
            yield f"{source.path}:{line}", cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise DocRelError(
            f"{source.path}:{line}: cannot read this row ({error}). Close its quotes, and "
            "double those inside a cell."
        ) from error


def _worksheets(source: Source) -> Iterator[tuple[str, Iterator[Row]]]:
    import openpyxl  # slow to import

    def rows(sheet: Any, place: str) -> Iterator[Row]:
        # Some programs state a wrong size.
        sheet.reset_dimensions()
        with source.read_by_library("a workbook"):
            for number, values in enumerate(sheet.values, start=1):
                yield f"{place}, row {number}", [_unescaped(as_text(own)) for own in values]

    with source.read_by_library("a workbook"), warnings.catch_warnings():
        # It warns of styles and validations, which are not read.
        warnings.simplefilter("ignore")
        check_growth(source.path)
        workbook = openpyxl.load_workbook(source.path, read_only=True, data_only=True)
    with closing(workbook):
        for sheet in workbook.worksheets:
            place = f"{source.path}, sheet {sheet.title!r}"
            yield place, rows(sheet, place)


def _unescaped(cell: str) -> str:
    return re.sub("\r\n?", "\n", _ESCAPED.sub(lambda match: chr(int(match[1], 16)), cell))
