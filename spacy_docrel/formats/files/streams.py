"""The documents of a JSON or XML file, one at a time, so that no file is held whole."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from html.entities import entitydefs
from types import SimpleNamespace
from typing import Any, TextIO
from xml.etree.ElementTree import Element, ParseError, XMLParser, iterparse

import ijson

from ...errors import DocRelError
from .source import Source

_MAX_NESTING = 2_000


def json_objects(source: Source, keys: Collection[str]) -> Iterator[tuple[str, Any]]:
    """Yield the objects at the level of the first that has one of the keys, whatever wraps them.
    The file may be JSON Lines too."""
    try:
        if (level := _level_of(source, keys)) is None:
            return
        with source.open() as file:
            objects = ijson.items(_as_bytes(file), level, multiple_values=True, use_float=True)
            for number, item in enumerate(objects, start=1):
                yield f"{source.path}, document {number}", item
    except ijson.JSONError as error:
        raise DocRelError(f"{_syntax_error(source, error)}. Export the file again.") from error
    except RecursionError as error:
        raise DocRelError(f"{source.path}: this is nested too deeply to be an export.") from error


def parse_json(line: str, place: str) -> Any:
    try:
        return json.loads(line)
    except (json.JSONDecodeError, RecursionError) as error:
        raise DocRelError(
            f"{place}: this line is not JSON ({getattr(error, 'msg', 'nested too deeply')}). "
            "Put one whole object on each line."
        ) from error


def string(value: object) -> str:
    """JSON can hold any type anywhere, and strings that are not Unicode."""
    if not isinstance(value, str):
        raise TypeError(f"expected a string, not {value!r:.60}")
    value.encode()
    return value


def integer(value: Any) -> int:
    """A file that went through a table has 3.0 or "3" for 3."""
    if not float(value).is_integer():
        raise ValueError(f"expected a whole number, not {value!r:.60}")
    return int(float(value))


def xml_elements(source: Source, tags: Collection[str]) -> Iterator[tuple[str, Element]]:
    """Yield the outermost elements with these tags. Nothing that the file points to is loaded,
    and the parser refuses entities that blow up."""
    parser = XMLParser()
    parser.entity.update(entitydefs)  # those of a DTD, such as &nbsp;
    open_elements: list[Element] = []
    number = depth = 0
    try:
        with source.open() as file:
            for event, element in iterparse(file, ("start", "end"), parser):
                element.tag = element.tag.rpartition("}")[2]
                if element.tag in tags:
                    depth += 1 if event == "start" else -1
                if event == "start":
                    open_elements.append(element)
                    continue
                open_elements.pop()
                if not depth and element.tag in tags:
                    number += 1
                    yield f"{source.path}, document {number}", element
                    if open_elements:
                        open_elements[-1].clear()
    except ParseError as error:
        raise DocRelError(
            f"{source.path}:{error.position[0]}: cannot read this XML ({error}). "
            "Download or export the file again."
        ) from error
    # The last element is the root. An empty collection has nothing nested in it.
    if not number and any(len(child) for child in element):
        raise _other_format(source, tags)


def _level_of(source: Source, keys: Collection[str]) -> str | None:
    """Return where the documents stand, or None if their list is empty."""
    has_list = has_items = False
    with source.open() as file:
        for level, event, value in ijson.parse(_as_bytes(file), multiple_values=True):
            if event == "map_key" and value in keys:
                return level
            has_list |= event == "start_array"
            has_items |= level.endswith("item")
    if has_items or not has_list:
        raise _other_format(source, keys)
    return None


def _other_format(source: Source, names: Collection[str]) -> DocRelError:
    return DocRelError(
        f"{source.path}: this file has no `{'` or `'.join(names)}`, so it is in another format. "
        "Name that with --from."
    )


def _as_bytes(file: TextIO) -> Any:
    def read(size: int) -> bytes:
        block = file.read(size).encode()
        # The parser's memory grows with the square of the depth.
        if sum(map(block.count, b"[{")) - sum(map(block.count, b"]}")) > _MAX_NESTING:
            raise RecursionError
        return block

    return SimpleNamespace(read=read)


def _syntax_error(source: Source, error: Exception) -> str:
    """The streaming parser counts no lines, so ask Python's."""
    with suppress(DocRelError, RecursionError):
        try:
            json.loads(source.text())
        except json.JSONDecodeError as located:
            if located.msg != "Extra data":
                return f"{source.path}:{located.lineno}: this is not JSON ({located.msg})"
    return f"{source.path}: this is not JSON ({' '.join(str(error).split()):.200})"
