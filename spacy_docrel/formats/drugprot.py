"""DrugProt's and ChemProt's layout: a table each of abstracts, entities and relations."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ..document.annotation import Mention, Relation, entity_of
from ..errors import DocRelError
from .files.source import Source
from .offsets import StaleRows, check_offsets
from .record import Record
from .report import Report

# The published files are spelled "abstracs".
_NAME = re.compile(r"(.*)(abstract?s|entities|relations)(\.tsv(?:\.\w+)?)")
_NEEDS = (
    "entities like 'PMID T1 CHEMICAL 0 9 diazoxide', and relations like 'PMID X Arg1:T1 Arg2:T2'"
)

Rows = list[tuple[str, list[str]]]  # each row's place, and its columns after the PMID


def tables_of(path: Path) -> dict[str, Path] | None:
    """Return the tables that belong with this one, if it is one of a corpus's."""
    if not (name := _NAME.fullmatch(path.name)):
        return None
    spellings = {"abstracs": "abstracts", **{n: n for n in ("abstracts", "entities", "relations")}}
    paths = {path.with_name(name[1] + own + name[3]): kind for own, kind in spellings.items()}
    tables = {kind: own for own, kind in paths.items() if own.is_file()}
    return tables if tables.keys() >= {"abstracts", "entities"} else None


def read(source: Source) -> Iterator[Record]:
    """The source is any of the tables. Without one of relations, those are not annotated."""
    if not (paths := tables_of(source.path)):
        raise DocRelError(
            f"{source.path}: DrugProt has the tables NAME_abstracts.tsv, NAME_entities.tsv and "
            "NAME_relations.tsv. Put them side by side."
        )
    tables = {kind: _rows_by_article(source.beside(path.name)) for kind, path in paths.items()}
    for kind, table in tables.items():
        if table and table.keys().isdisjoint(tables["abstracts"]):
            name, ((place, _), *_) = next(iter(table.items()))
            raise DocRelError(
                f"{place}: no row of this table has an abstract's PMID. This one has {name!r:.30}. "
                "Save the tables with tabs between the columns, and with their PMIDs as plain text."
            )
        for name in table.keys() - tables["abstracts"].keys():
            source.report.note(f"Articles that have {kind} but no abstract", table[name][0][0])

    def build(name: str, place: str) -> Record:
        ((_, (title, abstract)),) = tables["abstracts"][name]
        record = Record(name, f"{title}\n{abstract}")
        record.mentions = _mentions(record.text, tables["entities"].get(name, []), source.report)
        if "relations" in tables:
            rows = tables["relations"].get(name, [])
            record.relations = list(_relations(record.mentions, rows, source.report))
        return record

    articles = ((rows[0][0], name) for name, rows in tables["abstracts"].items())
    return source.records(articles, build, f"one row with a title and an abstract, {_NEEDS}")


def _rows_by_article(source: Source) -> dict[str, Rows]:
    rows = defaultdict(list)
    for place, line in source.filled_lines():
        name, *columns = line.rstrip("\t\n").split("\t")
        rows[name.strip()].append((place, columns))
    return rows


def _mentions(text: str, rows: Rows, report: Report) -> list[Mention]:
    mentions = []
    with StaleRows(len(rows), report) as stale:
        for place, (name, label, start, end, claimed, *_) in rows:
            with stale.skipping(place):
                offsets = check_offsets(text, (int(start), int(end)), claimed, place, report)
                mentions.append(Mention(*offsets, label.strip(), id=name.strip()))
    return mentions


def _relations(mentions: list[Mention], rows: Rows, report: Report) -> Iterator[Relation]:
    entities = {mention.id: entity_of(mention) for mention in mentions}
    for place, columns in rows:
        # ChemProt has more columns between the label and the arguments.
        filled = [column.strip() for column in columns if column.strip()]
        if len(filled) < 3:
            raise DocRelError(f"{place}: this row is cut short. DrugProt has {_NEEDS}.")
        head, tail = (entities.get(name.partition(":")[2]) for name in sorted(filled[-2:]))
        if head and tail:
            yield Relation(head, filled[0], tail)
        else:
            report.note("Relations skipped, as they name a mention that is not there", place)
