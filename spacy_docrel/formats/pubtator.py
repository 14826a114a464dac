"""PubTator: a title line, an abstract line, then rows of mentions and of relations."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..annotation import Group, Link, Mention, bare_id
from ..errors import DocRelError
from ..files import create_text, open_text
from ..mentions import is_linked
from .offsets import check_offsets
from .record import Record
from .report import Report

_PASSAGE = re.compile(r"\s*([^|\t]+)\|([ta])\|(.*)")
_SCORE = re.compile(r"\d*\.\d+(?:e-\d+)?")
# A variant's ID is fields joined by "|", such as "p|SUB|V|600|E", and names one thing.
_VARIANT = re.compile(r"\|(?:SUB|DEL|INS|INDEL|DUP|FS|Allele)\||^tmVar:", re.IGNORECASE)
_BREAKS = str.maketrans("\t\r\n", "   ")

Row = tuple[str, list[str]]  # place in the file, and the columns after the article's ID


@dataclass
class Article:
    id: str
    title: str
    abstract: str | None = None
    mentions: list[Row] = field(default_factory=list)
    relations: list[Row] = field(default_factory=list)


def recognise(path: Path, encoding: str) -> bool:
    with open_text(path, encoding) as file:
        return bool(_PASSAGE.match(next(filter(_has_content, file), "")))


def read(path: Path, encoding: str, report: Report) -> Iterator[Record]:
    with open_text(path, encoding) as file:
        for article in _articles(file, path):
            yield article_record(article, report)


def write(records: Iterable[Record], path: Path, report: Report) -> None:
    with create_text(path) as file:
        for record in records:
            name = record.id.translate(_BREAKS).replace("|", "_")
            title, _, abstract = record.text.partition("\n")
            if "\n" in abstract.rstrip():
                report.note("Documents whose line ends became spaces", record.id)
            for kind, passage in (("t", title), ("a", abstract)):
                file.write(f"{name}|{kind}|" + re.sub("[\r\n]", " ", passage) + "\n")
            for row in _rows(record):
                file.write("\t".join(str(cell).translate(_BREAKS) for cell in (name, *row)) + "\n")
            file.write("\n")


def _has_content(line: str) -> bool:
    return bool(line.strip()) and not line.startswith("#")


def _articles(lines: Iterable[str], path: Path) -> Iterator[Article]:
    article = None
    for number, line in enumerate(lines, start=1):
        if not _has_content(line):
            continue
        place = f"{path}:{number}"
        passage = _PASSAGE.match(line)
        name, *columns = [passage[1]] if passage else line.rstrip().split("\t")
        if passage and passage[2] == "t":
            if article:
                yield article
            article = Article(name.strip(), title=passage[3])
        elif not passage and len(columns) < 3:
            raise DocRelError(
                f"{place}: expected ID|t|title, ID|a|abstract, or a mention or relation in "
                f"tab-separated columns, but found {line.strip()[:60]!r}. Correct or remove it."
            )
        elif article is None or name.strip() != article.id:
            raise DocRelError(
                f"{place}: this line is not under its title, '{name.strip()}|t|...'. Move it there."
            )
        elif passage:
            if article.abstract is not None:
                raise DocRelError(f"{place}: {article.id} has a second abstract. Join the two.")
            article.abstract = passage[3]
        elif columns[0].strip().isdecimal() and columns[1].strip().isdecimal() and len(columns) > 3:
            article.mentions.append((place, columns))
        elif len(columns) <= 4 and not columns[0].strip().isdecimal():
            article.relations.append((place, [column.strip() for column in columns]))
        else:
            raise DocRelError(
                f"{place}: a mention has the columns ID, start, end, text, type, concept, and a "
                "relation has ID, label, concept, concept. Correct this line."
            )
    if article:
        yield article


def article_record(article: Article, report: Report) -> Record:
    # The line end keeps a title that has no full stop a sentence of its own.
    text = f"{article.title}\n{article.abstract}" if article.abstract else article.title
    record = Record(article.id, text)
    named = {bare_id(name) for _, columns in article.relations for name in columns[1:3]}
    names_joined_ids = any(len(_split_ids(name)) > 1 for name in named)
    as_read = {}
    for place, (start, end, claimed, label, *rest) in article.mentions:
        offsets = check_offsets(text, (int(start), int(end)), claimed, place, report)
        label, joined = label.strip(), rest[0].strip() if rest else ""
        if not label:
            raise DocRelError(
                f"{place}: this mention has no type. Give it one in the fifth column."
            )
        ids = _split_ids(joined)
        if names_joined_ids and len(ids) > 1:
            ids = [joined, *(name for name in ids if bare_id(name) in named)]
        record.mentions += [Mention(*offsets, label, kb_id) for kb_id in ids or [""]]
        if rest != ids:
            as_read[_key(*offsets, label, *sorted(ids))] = rest

    mentions_by_id = defaultdict(list)
    for mention in sorted(set(record.mentions)):
        mentions_by_id[bare_id(mention.kb_id)].append(mention)
    record.links = []
    for place, (label, head, tail, *rest) in article.relations:
        groups = [_group(name, mentions_by_id.get(bare_id(name), [])) for name in (head, tail)]
        if not (label and head):
            raise DocRelError(
                f"{place}: this relation has an empty column. Fill it, or remove the line."
            )
        if not all(group.mentions for group in groups):
            report.note("Relations with an entity that is never mentioned", place)
        score = float(rest[0]) if rest and _SCORE.fullmatch(rest[0]) else None
        record.links.append(Link(groups[0], label, groups[1], score))
        if rest and score is None:
            as_read[_key(label, head, tail)] = rest
    record.details = {"pubtator": as_read}
    return record


def _split_ids(joined: str) -> list[str]:
    parts = re.split("," if _VARIANT.search(joined) else "[,;|]", joined)
    return list(dict.fromkeys(filter(is_linked, map(str.strip, parts))))


def _group(name: str, mentions: list[Mention]) -> Group:
    offsets = tuple(dict.fromkeys((mention.start, mention.end) for mention in mentions))
    return Group(name, mentions[0].label if mentions else "", offsets, linked=True)


def _key(*parts: object) -> str:
    return "\t".join(map(str, parts))


def _rows(record: Record) -> Iterator[tuple]:
    as_read = record.details.get("pubtator", {})
    concepts = {mention.id: mention.kb_id for mention in record.mentions if mention.id}

    def concept(group: Group) -> str:
        """Relations name concepts, so an entity without one goes by its own ID."""
        return (
            group.id if group.linked else concepts.get(group.id) or re.sub("[,;|]", "_", group.id)
        )

    ids: dict[tuple[int, int, str], dict[str, str]] = defaultdict(dict)
    for start, end, label, kb_id, _ in record.mentions:
        ids[start, end, label].update({bare_id(kb_id): kb_id} if kb_id else {})
    for group in dict.fromkeys(g for link in record.links or () for g in (link.head, link.tail)):
        for start, end in group.mentions:
            ids.get((start, end, group.label), {}).setdefault(
                bare_id(concept(group)), concept(group)
            )
    for (start, end, label), names in ids.items():
        joined = ("," if _VARIANT.search(" ".join(names)) else "|").join(names.values()) or "-1"
        rest = as_read.get(_key(start, end, label, *sorted(names.values())), [joined])
        yield start, end, record.text[start:end], label, *rest
    for link in record.links or ():
        row = link.label, concept(link.head), concept(link.tail)
        yield *row, *(as_read.get(_key(*row), ()) if link.score is None else [f"{link.score:.4f}"])
