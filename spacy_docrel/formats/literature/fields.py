"""Finding a document's ID, text and metadata among the fields of a row or of a JSON object."""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from ...errors import DocRelError
from ..files.json_objects import string
from ..files.sheets import as_text
from ..files.source import ReadOptions, Source
from ..record import Record

Fields = Mapping[str, Any]

# The usual names, best first, without their case, spaces and punctuation.
_PMIDS = ("pmid", "pubmedid", "pm")
_OWN_IDS = (
    *("id", "docid", "documentid", "articleid", "paperid", "recordid", "identifier"),
    *_PMIDS,
)
# These name a document too, and also stay in its metadata.
_IDS = (
    *(*_OWN_IDS, "key", "eid", "ut", "utuniquewosid", "corduid", "publicationid", "uid"),
    *("accessionnumber", "pmcid", "doi"),
)
_TITLES = ("title", "articletitle", "documenttitle", "papertitle", "primarytitle", "ti")
_ABSTRACTS = ("abstract", "abstracttext", "abstractnote", "articleabstract", "abstracts", "ab")
_BODIES = ("text", "fulltext", "body", "bodytext", "content", "contents", "sentence", "passage")
_NAMES = frozenset({*_IDS, *_TITLES, *_ABSTRACTS, *_BODIES})
_NESTED_METADATA = ("meta", "metadata")
_NOTHING = re.compile(r"\s*(?:\[?no abstract available\.?]?|#?n/?a|nan|null|none)?\s*", re.I)
_ANNOTATIONS = re.compile(r'"(?:start|begin|offset|span|head|subj)\w*":|\[\d+, \d+, "', re.I)
_PROSE = re.compile(r"(?:\b[a-z]+,? ){5}")
_PROSE_CHARACTERS = 120
# The long columns of databases that are plainly not the article's text.
_NO_TEXT = re.compile(
    r"(?i)term|keyword|field|author|affiliation|address|fund|acknowl|reference|citation|source|"
    r"journal|copyright|licen|^[A-Z]{2}$"
)


def header_fit(options: ReadOptions, cells: Sequence[str]) -> int:
    """Count the names that are known, if one is that of a text."""
    names = {_plain(cell) for cell in cells if len(cell) < 100}
    if asked := {*map(_plain, options.text_columns)}:
        return len(names & (_NAMES | asked)) if names & asked else 0
    return len(names & _NAMES) if names & {*_TITLES, *_ABSTRACTS, *_BODIES} else 0


def text_keys(options: ReadOptions, keys: Iterable[str]) -> list[str]:
    """Return those of the keys that may have text."""
    return [key for key in keys if header_fit(options, [key])]


def plain_record(fields: Fields, unnamed: str, source: Source, place: str) -> Record | None:
    """Make a document of fields that have no annotation. Without an ID, it is called `unnamed`."""
    parts, options = _text_parts(fields, source.options, place), source.options
    rest = {key: value for key, value in fields.items() if key not in parts}
    for key, value in rest.items():
        if _is_nested(value) and not (options.format or options.text_columns):
            _refuse_annotations(key, value, place)
    if not (text := _joined(parts.values())):
        source.report.note("Documents skipped, as they have no text", place)
        return None
    record = named_record(rest, text, unnamed, source, place)
    if not options.text_columns:
        if all(_plain(key) in _TITLES for key, own in parts.items() if own):
            source.report.note("Documents that have only a title", place)
        for key in (key for key, own in record.metadata.items() if _is_prose(key, own)):
            source.report.note(f"Texts in {key!r} that need --text-column to be read", place)
    return record


def named_record(fields: Fields, text: str, unnamed: str, source: Source, place: str) -> Record:
    """Give a text the ID and the metadata that these fields have."""
    metadata = metadata_in(fields, source, place)
    if asked := source.options.id_column:
        keys = [_asked_key(asked, [*fields, *metadata], "--id-column", place)]
    else:
        keys = _keys_among(tuple(metadata), _IDS)
    if not (
        key := next((key for key in keys if not _NOTHING.fullmatch(metadata.get(key, ""))), None)
    ):
        return Record(unnamed, text, metadata=metadata)
    name = metadata.pop(key) if asked or _plain(key) in _OWN_IDS else metadata[key]
    return Record(_plain_id(name, _plain(key) in _PMIDS), text, metadata=metadata)


def annotated_record(
    fields: Fields, text: str, read: Collection[str], source: Source, place: str
) -> Record:
    """As `named_record`, for an object of which a reader takes the keys `read` for itself."""
    rest = {key: value for key, value in fields.items() if key not in read}
    return named_record(rest, string(text), name_by_place(source, place), source, place)


def metadata_in(fields: Fields, source: Source, place: str) -> dict[str, str]:
    nested = [own for key in _NESTED_METADATA if isinstance(own := fields.get(key), dict)]
    plain = {key: value for key, value in fields.items() if not any(value is n for n in nested)}
    metadata = {}
    for key, value in (item for own in (*nested, plain) for item in own.items()):
        if _is_nested(value):
            source.report.note(f"Documents whose {string(key)!r} was not read", place)
        elif text := as_text(value).strip():
            metadata[string(key)] = string(text)
    return metadata


def name_by_place(source: Source, place: str) -> str:
    return f"{source.stem}-{re.split('[: ]', place)[-1]}"


def _plain_id(name: str, is_pmid: bool) -> str:
    """A column of numbers may have been saved as floats, or with its thousands set apart."""
    if is_pmid and re.fullmatch(r"\d{1,3}(?:[,.'\s]\d{3})+", name):
        return re.sub(r"\D", "", name)
    return re.sub(r"^(\d+)\.0$", r"\1", name)


def _text_parts(fields: Fields, options: ReadOptions, place: str) -> dict[str, str]:
    if options.text_columns:
        keys = [_asked_key(own, fields, "--text-column", place) for own in options.text_columns]
        return {key: _text(fields[key]) for key in keys}
    parts = {}
    for names in (_TITLES, _ABSTRACTS, _BODIES):
        for key in _keys_among(tuple(fields), names):
            if isinstance(fields[key], bool) or _is_nested(fields[key]):
                continue
            parts[key] = _text(fields[key])
            if parts[key]:
                break
    if not parts:
        raise DocRelError(
            f"{place}: put the text under `text`, or `title` and `abstract`, or name its key with "
            f"--text-column. This has only: {', '.join(fields):.200}."
        )
    return parts


def _text(value: Any) -> str:
    """An abstract may be a list of its sentences."""
    text = " ".join(value) if isinstance(value, list) else "" if value is None else value
    return "" if _NOTHING.fullmatch(string(text)) else text


def _joined(texts: Iterable[str]) -> str:
    """A full text may begin with its title and its abstract already."""
    parts = [text for text in texts if text]
    if len(parts) > 1:
        parts = [text.strip() for text in parts]
    if len(parts) > 1 and (parts[-1] + "\n").startswith((f"{parts[0]}\n", f"{parts[0]}\r")):
        del parts[0]
    new = (text for text in parts[:-1] if text not in parts[-1] or len(text.split()) < 6)
    return "\n".join([*new, *parts[-1:]])


def _refuse_annotations(key: str, value: Any, place: str) -> None:
    if key not in _NESTED_METADATA and _ANNOTATIONS.search(json.dumps(value, default=str)):
        raise DocRelError(
            f"{place}: {key!r} seems to have annotations in a form that is not known. Name "
            "their format with --from. To read the text alone, give --from jsonl."
        )


def _items(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else [] if value == {} else [value]


def _is_nested(value: Any) -> bool:
    return any(isinstance(own, dict | list | tuple) for own in _items(value))


def _is_prose(key: str, text: str) -> bool:
    return len(text) >= _PROSE_CHARACTERS and not _NO_TEXT.search(key) and bool(_PROSE.search(text))


def _asked_key(name: str, keys: Collection[str], option: str, place: str) -> str:
    matches = [name] if name in keys else _keys_among(tuple(keys), (_plain(name),))
    if not matches:
        raise DocRelError(
            f"{place}: there is no {name!r} for {option}. Choose from: {', '.join(keys):.300}."
        )
    return matches[0]


@lru_cache(maxsize=256)
def _keys_among(keys: tuple[str, ...], names: tuple[str, ...]) -> list[str]:
    # In Web of Science's files, ID is a column of keywords.
    ignored = "ID" if names is _IDS and "UT" in keys else None
    return [key for name in names for key in keys if _plain(key) == name and key != ignored]


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold())) or name
