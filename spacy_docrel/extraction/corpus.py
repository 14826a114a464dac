"""Predicting on a corpus of any size: in chunks, on many cores, and so that a run can resume."""

import json
import shutil
import warnings
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

from ..errors import DocRelError, DocRelWarning
from ..formats.document_ids import noting_clashes
from ..formats.files.opening import create_text, replacing, share_like
from ..formats.inputs import InputFile, list_files, nothing_to_read
from ..formats.outputs import Output
from ..formats.record import Document
from ..formats.report import Report
from ..pipeline.silence import NO_ENTITIES, missing_types
from .chunks import Chunk, shards_of
from .job import Job
from .packing import Unpacked, unpack

# Yields each chunk of the shards, in any order: predicted on, unless its name is among those given.
Runner = Callable[[Job, Sequence[list[InputFile]], frozenset[str]], Iterator[Chunk]]
# Is told how many more documents are done.
Progress = Callable[[int], object]


class _NothingToWrite(DocRelError):
    """Nor is there anything to resume."""


def parts_folder(output: Path) -> Path:
    return output.resolve().with_name(f".{output.name}.parts")


def rejects_file(output: Path) -> Path:
    return output.with_name(f"{output.name}.rejected.jsonl")


def extract_corpus(
    job: Job,
    inputs: Sequence[Path],
    output: Output,
    run: Runner,
    on_progress: Progress,
) -> Report:
    """Each finished chunk is saved under a hash of the model and the chunk's content. So a later
    run finds what is done, and can take nothing that is out of date."""
    shards = shards_of(file for files in list_files(inputs) for file in files)
    folder = parts_folder(output.path)
    chunks = run(job, shards, frozenset(part.name for part in folder.glob("*")))
    with closing(_saved_in_order(chunks, folder, on_progress)) as parts:
        # A run that cannot start leaves nothing behind.
        first = list(islice(parts, 1))
        report = _join(chain(first, parts), inputs, output)
    shutil.rmtree(folder, ignore_errors=True)
    return report


def _saved_in_order(
    chunks: Iterator[Chunk], folder: Path, on_progress: Progress
) -> Generator[Path]:
    """Yield each part once all before it are done. It is written while the workers go on."""
    waiting, wanted = {}, (0, 0)
    for chunk in chunks:
        if chunk.content:
            _make_private(folder)
            with replacing(folder / chunk.name) as draft:
                draft.write_bytes(chunk.content)
        on_progress(chunk.n_documents)
        waiting[chunk.position] = chunk.name, chunk.ends_shard
        while wanted in waiting:
            (shard, number), (name, ends_shard) = wanted, waiting.pop(wanted)
            yield folder / name
            wanted = (shard + 1, 0) if ends_shard else (shard, number + 1)
    assert all(position < wanted for position in waiting)


def _join(parts: Iterable[Path], inputs: Sequence[Path], output: Output) -> Report:
    """The report keeps only the first of the refused documents."""
    report, folder = Report(), parts_folder(output.path)
    scratch = folder / ".draft"
    rejects = scratch / "rejected"
    _make_private(folder)
    # A run that was killed has left its draft.
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()

    def documents() -> Iterator[Document]:
        with create_text(rejects) as file:
            for part in parts:
                own, own_report, messages = _load_part(part)
                report.add(own_report)
                report.refused = report.refused or own_report.refused
                file.writelines(json.dumps(refusal) + "\n" for refusal in own_report.refused)
                for message in messages:
                    warnings.warn(message, DocRelWarning, stacklevel=1)
                yield from own
        if problem := _why_not_to_write(report, inputs):
            raise _NothingToWrite(problem)

    try:
        output.write(noting_clashes(documents(), report), report, scratch)
    except _NothingToWrite:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    if report.refused:
        share_like(output.path, rejects)
        shutil.move(rejects, rejects_file(output.path))
    else:
        rejects_file(output.path).unlink(missing_ok=True)
    return report


def _make_private(folder: Path) -> None:
    """The parts hold the documents' text."""
    folder.mkdir(0o700, parents=True, exist_ok=True)


def _load_part(part: Path) -> Unpacked:
    try:
        return unpack(part.read_bytes())
    except zlib.error as error:
        part.unlink()
        raise DocRelError(f"{part} was damaged, and has to be done again.") from error


def _why_not_to_write(report: Report, inputs: Sequence[Path]) -> str | None:
    if report.refused and not report.totals["predicted"]:
        return report.refused[0]["error"]
    if not report.totals["files"]:
        return nothing_to_read(", ".join(map(str, inputs)))
    if report.totals["predicted"] and not report.totals["with entities"]:
        return NO_ENTITIES
    if report.totals["ignored"] and not report.totals["relatable"]:
        return "No two entities have labels that the model relates. " + " ".join(
            [*missing_types(report), *(f"{note}." for note in report.describe_notes())]
        )
    return None
