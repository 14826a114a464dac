"""One file that works offline: a page's markup, scripts and data."""

import base64
import hashlib
import json
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any


def whole_page(title: str, body: str, scripts: Sequence[str], data: dict[str, Any]) -> str:
    """`body` and `scripts` are the names of files beside this one."""
    script = "\n".join(map(_read, ["dom.js", *scripts]))
    plain = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return Template(_read("frame.html")).substitute(
        title=title,
        body=_read(body),
        style=_read("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=plain.replace("<", "\\u003c"),
    )


def _read(name: str) -> str:
    return (files(__package__) / name).read_text("utf-8")
