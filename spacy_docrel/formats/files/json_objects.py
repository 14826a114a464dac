"""The documents of a JSON file, one at a time, so that no file is held whole."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import ijson

from ...errors import DocRelError
from ..record import Record
from .opening import format_suffix
from .parquet import parquet_objects
from .source import Meter, Source, other_format

Json = dict[str, Any]

_MAX_NESTING = 2_000


def object_records(
    source: Source,
    keys: Collection[str],
    build: Callable[[Json, str], Record | None],
    needs: str,
) -> Iterator[Record]:
    """Build a record from each object of a JSON, JSON Lines or Parquet file."""
    if format_suffix(source.path) == ".parquet":
        return source.records(parquet_objects(source), build, needs)
    if not _is_json_lines(source):
        return source.records(json_objects(source, keys), build, needs)
    # Line by line, so that a broken one costs only itself.
    lines = source.filled_lines()
    return source.records(lines, lambda line, place: build(parse_json(line, place), place), needs)


def json_objects(
    source: Source, keys: Collection[str], max_lists: int = 1
) -> Iterator[tuple[str, Any]]:
    """Yield the objects at the level of the first that has one of the keys, whatever wraps them.
    The file may be JSON Lines too."""
    try:
        if (level := _level_of(source, keys, max_lists)) is None:
            return
        with source.open() as file:
            meter = Meter(file, source)
            objects = ijson.items(_as_bytes(meter), level, multiple_values=True, use_float=True)
            for number, item in enumerate(objects, start=1):
                yield f"{source.path}, document {number}", item
                meter.next_document()
    except ijson.JSONError as error:
        raise DocRelError(f"{_syntax_error(source, error)}. Export the file again.") from error
    except RecursionError as error:
        raise DocRelError(f"{source.path}: this is nested too deeply to be an export.") from error


def keys_in(start: str) -> set[str]:
    """Return the keys at any depth in the start of a file, which need not parse."""
    return {*re.findall(r'"([^"\\]{1,80})"\s*:', start)}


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


def _is_json_lines(source: Source) -> bool:
    first = source.start().lstrip().partition("\n")[0].strip()
    return format_suffix(source.path) != ".json" and not first.startswith("[") and first != "{"


def _level_of(source: Source, keys: Collection[str], max_lists: int) -> str | None:
    """Return where the documents stand, or None if their list is empty."""
    has_list = has_items = False
    with source.open() as file:
        for level, event, value in ijson.parse(
            _as_bytes(Meter(file, source)), multiple_values=True
        ):
            # A list within a list has the parts of a document, such as its tokens.
            if event == "map_key" and value in keys and level.split(".").count("item") <= max_lists:
                return level
            has_list |= event == "start_array"
            has_items |= level.endswith("item")
    if has_items or not has_list:
        raise other_format(source, keys)
    return None


def _as_bytes(file: Meter) -> Any:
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
