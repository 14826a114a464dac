"""Running a job on this machine's cores."""

import gc
import os
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, as_completed, wait
from itertools import chain, islice

import loky

from ..errors import DocRelError
from ..formats.inputs import InputFile
from .chunks import Chunk
from .job import Job

# So few are done before other processes would have started.
_FEW_CHUNKS = 3
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


def run_locally(
    job: Job, shards: Sequence[list[InputFile]], done: frozenset[str], *, workers: int | None
) -> Iterator[Chunk]:
    chunks = (chunk for n, shard in enumerate(shards) for chunk in job.chunks(n, shard, done))
    first = list(islice(chunks, _FEW_CHUNKS + 1))
    if workers is None:
        workers = 1 if job.gpu_id >= 0 or len(first) <= _FEW_CHUNKS else loky.cpu_count()
    if workers == 1:
        return map(job.finish, chain(first, chunks))
    return _run_in_pool(job, chain(first, chunks), workers)


def _run_in_pool(job: Job, chunks: Iterator[Chunk], workers: int) -> Iterator[Chunk]:
    # On Windows, a virtual environment's launcher stands between a worker and this process.
    parent = os.getpid() if os.name == "posix" else None
    pool = loky.ProcessPoolExecutor(
        workers, initializer=_start_worker, initargs=(parent,), env=_ONE_THREAD
    )
    # The first task starts the workers. They inherit that Ctrl-C is this process's to handle.
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    pool.submit(int)
    signal.signal(signal.SIGINT, handler)
    running: set[Future[Chunk]] = set()
    try:
        for chunk in chunks:
            if not chunk.content:
                yield chunk
                continue
            running.add(pool.submit(job.finish, chunk))
            # Reading stays just ahead of the workers, which keeps the memory flat.
            if len(running) >= 2 * workers:
                finished, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in finished)
        yield from (future.result() for future in as_completed(running))
    except BrokenExecutor as error:
        raise DocRelError(
            "A worker was killed, perhaps for lack of memory. Run again with fewer --workers: "
            "what is done is kept."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def _start_worker(parent: int | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_after, args=(parent or os.getppid(),), daemon=True).start()
    gc.freeze()


def _exit_after(parent: int) -> None:
    """A parent that is killed cannot stop its workers."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)
