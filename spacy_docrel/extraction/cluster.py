"""Running a job on a Ray cluster. Its nodes read the input, and this process writes the output."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import DocRelError, missing_extra
from ..formats.inputs import InputFile
from .chunks import Chunk
from .job import Job

Row = dict[str, Any]

# Reading is this many times as fast as predicting, or more.
_WORKERS_PER_READER = 16


def run_on_ray(
    job: Job,
    shards: Sequence[list[InputFile]],
    done: frozenset[str],
    *,
    address: str,
    workers: int | None,
) -> Iterator[Chunk]:
    """Plain tasks, not actors: when a node is lost, any other can take its chunks."""
    ray = _connect(address)
    resource = "GPU" if job.gpu_id >= 0 else "CPU"
    if not (available := int(ray.cluster_resources().get(resource, 0))):
        raise DocRelError(f"The Ray cluster has no {resource}. Start a node that has one.")
    # Workers start in another folder, and each sees only the GPU that Ray gives it.
    is_path = Path(job.model, "meta.json").is_file() or Path(job.model).is_file()
    model = str(Path(job.model).resolve()) if is_path else job.model
    job = replace(job, model=model, gpu_id=min(job.gpu_id, 0))
    files = [[(str(path.absolute()), *rest) for path, *rest in shard] for shard in shards]
    shared_files, shared_done = ray.put(files), ray.put(done)

    def read(row: Row) -> Iterator[Row]:
        shard = [InputFile(Path(path), *rest) for path, *rest in ray.get(shared_files)[row["id"]]]
        if missing := [file.path for file in shard if not os.path.lexists(file.path)]:
            raise DocRelError(f"{missing[0]}: a node cannot see this. Use a shared file system.")
        return (chunk._asdict() for chunk in job.chunks(row["id"], shard, ray.get(shared_done)))

    def finish(row: Row) -> Row:
        return job.finish(_chunk(row))._asdict()

    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = False
    context.target_max_block_size = 1  # a block, and so a task, for each chunk
    pool = ray.data.TaskPoolStrategy
    # Ray would otherwise end a GPU's process, with its loaded model, after each task.
    device = {"num_gpus": 1, "max_calls": 0} if resource == "GPU" else {"num_cpus": 1}
    dataset = (
        ray.data.range(len(shards), override_num_blocks=len(shards) or None)
        .flat_map(read, num_cpus=0, compute=pool(size=1 + available // _WORKERS_PER_READER))
        .map(finish, compute=pool(size=workers), **device)
    )
    try:
        yield from map(_chunk, dataset.iter_rows())
    except (ray.exceptions.RayError, DocRelError) as error:
        cause = str(error).strip().splitlines()[-1]
        raise DocRelError(f"The cluster failed, and what is done is kept: {cause}") from error
    finally:
        ray.shutdown()


def _connect(address: str) -> Any:
    if address in ("", "local"):
        raise DocRelError("--ray takes the address of a running cluster. For one machine, omit it.")
    try:
        import ray
        import ray.data
    except ImportError as error:
        raise missing_extra("--ray", "ray", error) from error
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise DocRelError(f"No Ray cluster at {address}. Start one with `ray start`.") from error
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    return ray


def _chunk(row: Row) -> Chunk:
    shard, number = map(int, row["position"])
    ends_shard, size = bool(row["ends_shard"]), int(row["n_documents"])
    return Chunk((shard, number), ends_shard, row["name"], size, row["content"])
