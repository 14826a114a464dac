"""PubTator: a title line, an abstract line, then rows of mentions and of relations."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..document.annotation import Entity, Mention
from ..document.identifiers import LOCAL, written_id
from ..errors import DocRelError
from .concepts import Argument, Concepts, NamedIds, join_ids
from .files.opening import create_text
from .files.source import Source
from .offsets import StaleRows, check_offsets
from .record import Record
from .regions import Regions
from .report import Report

_PASSAGE = re.compile(r"\s*([^|\t]+)\|([ta])\|(.*)")
_SCORE = re.compile(r"\d*\.\d+(?:e-\d+)?")
_SUBJECT = "Subject:"
_BREAKS = str.maketrans("\t\r\n", "   ")

Row = tuple[str, list[str]]  # place in the file, and the columns after the article's ID


@dataclass
class Article:
    id: str
    title: str | None = None
    abstract: str | None = None
    mentions: list[Row] = field(default_factory=list)
    relations: list[Row] = field(default_factory=list)
    directions: list[Row] = field(default_factory=list)


def recognise(start: str) -> bool:
    return bool(_PASSAGE.match(next(filter(_has_content, start.split("\n")), "")))


def read(source: Source) -> Iterator[Record]:
    def build(lines: list[str], place: str) -> Record:
        return article_record(_article(lines, place), source.report)

    return source.records(_blocks(source), build, "a title, an abstract and tab-separated rows")


def write(records: Iterable[Record], path: Path, report: Report) -> None:
    with create_text(path) as file:
        for record in records:
            name = re.sub(r"^\s*#|\|", "_", record.id.translate(_BREAKS)).strip() or "_"
            title, _, abstract = record.text.partition("\n")
            if "\n" in abstract.rstrip():
                report.note("Documents whose line ends became spaces", record.id)
            for kind, passage in (("t", title), ("a", abstract)):
                file.write(f"{name}|{kind}|" + re.sub("[\r\n]", " ", passage) + "\n")
            for row in _rows(record, report):
                file.write("\t".join(str(cell).translate(_BREAKS) for cell in (name, *row)) + "\n")
            file.write("\n")


def _has_content(line: str) -> bool:
    return bool(line.strip()) and not line.startswith("#")


def _blocks(source: Source) -> Iterator[tuple[str, list[str]]]:
    """Yield the lines from each title up to the next, with the place of the first."""
    start = ""
    block: list[str] = []
    for place, line in source.lines():
        if block and "|t|" in line and _has_content(line) and _is_title(line):
            yield start, block
            block = []
        if block or _has_content(line):
            start = start if block else place
            block.append(line)
    if block:
        yield start, block


def _is_title(line: str) -> bool:
    return (passage := _PASSAGE.match(line)) is not None and passage[2] == "t"


def _article(lines: list[str], start: str) -> Article:
    path, _, first = start.rpartition(":")
    article = Article("")
    for number, line in enumerate(lines, start=int(first)):
        if not _has_content(line):
            continue
        place = f"{path}:{number}"
        passage = _PASSAGE.match(line)
        name, *columns = [passage[1]] if passage else line.rstrip().split("\t")
        if passage and passage[2] == "t":
            article = Article(name.strip(), title=passage[3])
        elif not passage and len(columns) < 3:
            raise DocRelError(
                f"{place}: expected ID|t|title, ID|a|abstract, or a mention or relation in "
                f"tab-separated columns, but found {line.strip()[:60]!r}. Correct or remove it."
            )
        elif article.title is None or name.strip() != article.id:
            raise DocRelError(
                f"{place}: this line is not under its title, '{name.strip()}|t|...'. Move it there."
            )
        elif passage:
            if article.abstract is not None:
                raise DocRelError(f"{place}: {article.id} has a second abstract. Join the two.")
            article.abstract = passage[3]
        elif columns[0].strip().isdecimal() and columns[1].strip().isdecimal() and len(columns) > 3:
            article.mentions.append((place, columns))
        elif len(columns) == 3 and columns[2].startswith(_SUBJECT):
            article.directions.append((place, [column.strip() for column in columns]))
        elif len(columns) <= 4 and not columns[0].strip().isdecimal():
            article.relations.append((place, [column.strip() for column in columns]))
        else:
            raise DocRelError(
                f"{place}: a mention has the columns ID, start, end, text, type, concept, and a "
                "relation has ID, label, concept, concept. Correct this line."
            )
    return article


def article_record(article: Article, report: Report) -> Record:
    # The line end keeps a title that has no full stop a sentence of its own.
    text = f"{article.title}\n{article.abstract}" if article.abstract else article.title or ""
    record = Record(article.id, text)
    named = NamedIds(name for _, columns in article.relations for name in columns[1:3])
    as_read = {}
    with StaleRows(len(article.mentions), report) as stale:
        for place, (start, end, claimed, label, *rest) in article.mentions:
            if not (label := label.strip()):
                raise DocRelError(
                    f"{place}: this mention has no type. Give it one in the fifth column."
                )
            with stale.skipping(place):
                offsets = check_offsets(text, (int(start), int(end)), claimed, place, report)
                ids = named.of_mention(rest[0].strip() if rest else "")
                record.mentions += [Mention(*offsets, label, kb_id) for kb_id in ids or [""]]
                if rest != ids:
                    as_read[_key(*offsets, label, *sorted(ids))] = rest

    concepts = Concepts(record.mentions if article.relations else ())
    subjects = _subjects(article, report)
    record.relations = []
    for place, (label, head, tail, *rest) in article.relations:
        if subject := subjects.get(frozenset((head, tail))):
            head, tail = (head, tail) if subject == head else (tail, head)
            as_read[_key(_SUBJECT, head, tail)] = []
        score = float(rest[0]) if rest and _SCORE.fullmatch(rest[0]) else None
        relation = concepts.relation(Argument(head), label, Argument(tail), place, report)
        record.relations.append(relation._replace(score=score))
        if rest and score is None:
            as_read[_key(label, head, tail)] = rest
    record.details = {"pubtator": as_read}
    return record


def _subjects(article: Article, report: Report) -> dict[frozenset[str], str]:
    """Return which of two related IDs is the head, where a `Subject:` row says so."""
    related = {frozenset(columns[1:3]) for _, columns in article.relations}
    subjects = {}
    for place, (*ends, subject) in article.directions:
        subject = subject.removeprefix(_SUBJECT)
        if frozenset(ends) in related and subject in ends:
            subjects[frozenset(ends)] = subject
        else:
            report.note("Subject rows skipped, as they fit no relation", place)
    return subjects


def _key(*parts: object) -> str:
    return "\t".join(map(str, parts))


def _rows(record: Record, report: Report) -> Iterator[tuple]:
    as_read = record.details.get("pubtator", {})
    concepts = {(m.start, m.end, m.label): m.kb_id for m in record.mentions}

    def concept(entity: Entity) -> str:
        """Relations name concepts, so an entity without one goes by its own ID."""
        if entity.linked or not entity.mentions:
            return written_id(entity)
        known = concepts.get((*entity.mentions[0], entity.label))
        return known or LOCAL + re.sub("[,;|]", "_", entity.id)

    for (start, end, label), ids in Regions(record, concept).ids.items():
        rest = as_read.get(_key(start, end, label, *sorted(ids)), [join_ids(ids) or "-1"])
        yield start, end, record.text[start:end], label, *rest
    for relation in record.relations or ():
        # A row that starts with a number is a mention.
        if (label := relation.label).strip().isdecimal():
            report.note("Labels written with _ before their number", record.id)
            label = f"_{label.strip()}"
        row = label, concept(relation.head), concept(relation.tail)
        yield (
            *row,
            *(as_read.get(_key(*row), ()) if relation.score is None else [f"{relation.score:.4f}"]),
        )
        if relation.score is None and _key(_SUBJECT, *row[1:]) in as_read:
            yield *row[1:], _SUBJECT + row[1]
