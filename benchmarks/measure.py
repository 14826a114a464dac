"""What the cases share: inputs, clocks and the rows of the table."""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from scripts.corpora import find_corpus
from spacy_docrel.document.recent import plain_text, text_of
from spacy_docrel.formats.outputs import Output
from spacy_docrel.formats.record import Document, Record, as_records
from spacy_docrel.formats.report import Report

_BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024
# A process inherits the peak memory of the one that starts it, so a small one stands between.
_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stderr=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Row(NamedTuple):
    model: str
    input: str
    task: str
    result: str
    memory: str = ""


def seconds(work: Callable[[], object]) -> float:
    # An earlier case may have read the same texts.
    text_of.cache_clear()
    plain_text.cache_clear()
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def rate(n_docs: int, elapsed: float) -> str:
    speed = n_docs / elapsed
    return f"{speed:,.{int(speed < 20)}f} docs/s"


def peak_memory(units: int | None = None) -> str:
    units = units or resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return f"{units * _BYTES_PER_UNIT / 1e9:.2f} GB"


def docrel(*arguments: object) -> tuple[float, str]:
    """Return the command's seconds, and the peak memory of its largest process."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "spacy_docrel", *map(str, arguments)]
    units = int(subprocess.check_output([sys.executable, "-c", _LAUNCHER, *command]))
    return time.perf_counter() - started, peak_memory(units)


def test_set(corpus: str) -> list[Record]:
    return list(as_records(find_corpus(corpus).read("test")))


def repeated(records: Sequence[Record], n_docs: int) -> Iterator[Record]:
    return (replace(r, id=str(n)) for n, r in enumerate(islice(cycle(records), n_docs), start=1))


def save(documents: Iterable[Document], path: Path, format: str | None = None) -> Path:
    Output.at(path, format).write(documents, Report())
    return path


def save_texts(texts: Iterable[str], path: Path) -> Path:
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return path
