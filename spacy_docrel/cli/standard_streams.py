"""`-` for standard input and output. Commands work on files, so a temporary one stands in."""

import shutil
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..errors import DocRelError
from ..extraction.corpus import rejects_file
from .common import stand_ins

_DASH = Path("-")
# Readers tell formats of one kind apart by content, and the kind by the file's suffix.
_SUFFIXES = {b"<": ".xml", b"{": ".json", b"[": ".json"}

Command = Callable[..., None]


def with_standard_streams(output_suffix: str) -> Callable[[Command], Command]:
    """Let a command's inputs and its `output` be `-`. The suffix gives the default format."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            with TemporaryDirectory(prefix="docrel-") as name:
                folder = Path(name).resolve()
                if _DASH in arguments.get("inputs", ()):
                    saved = _save_standard_input(folder, arguments.get("input_format"))
                    arguments["inputs"] = [saved if p == _DASH else p for p in arguments["inputs"]]
                if arguments.get("output") == _DASH:
                    _run_to_standard_output(command, arguments, folder / f"stdout{output_suffix}")
                else:
                    command(**arguments)

        return run

    return decorate


def _save_standard_input(folder: Path, name: str | None) -> Path:
    with (path := folder / "stdin").open("w+b") as file:
        shutil.copyfileobj(sys.stdin.buffer, file)
        file.seek(0)
        start = file.read(2**12).removeprefix(b"\xef\xbb\xbf").lstrip()
    is_prose = start[:1] == b"[" and start[1:].lstrip()[:1] not in b"{]"  # as in "[3H]dopamine"
    suffix = ".txt" if is_prose else _SUFFIXES.get(start[:1], ".txt")
    path = path.rename(path.with_suffix(f".{name}" if name in ("xlsx", "parquet") else suffix))
    stand_ins[str(path)] = "standard input"
    return path


def _run_to_standard_output(command: Command, arguments: dict[str, Any], path: Path) -> None:
    if arguments.get("output_format") == "brat":
        raise DocRelError("brat is a folder of files. Give its name in place of -.")
    rejects = rejects_file(Path("stdout"))
    stand_ins.update({str(rejects_file(path)): str(rejects), str(path): "standard output"})
    try:
        command(**arguments | {"output": path})
    finally:
        if rejects_file(path).exists():
            shutil.move(rejects_file(path), rejects)
        if path.exists():
            with path.open("rb") as file:
                shutil.copyfileobj(file, sys.stdout.buffer)
