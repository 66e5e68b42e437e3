"""Scheduled scoring up to its shards: fixing the models, finding the rows that changed, and scoring them on workers.

A job's folder in the object store holds `job.json`, and for each shard `N.in`, `N.out` and, last, `N.done`.
"""

import logging
import os
import socket
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq
from pydantic import BaseModel

from skuflow.data.writing import write_rows
from skuflow.pipeline.stores import located, objects_uri, open_registry
from skuflow.pipeline.versioning import data_hashes, dvc_push, opened, version_data
from skuflow.pipeline.workspace import Workspace
from skuflow.registry.downloads import BUNDLE, Downloads
from skuflow.scoring import snapshots
from skuflow.scoring.engine import Model, score_stream
from skuflow.scoring.snapshots import Champion, Snapshot

log = logging.getLogger(__name__)

INPUTS = ("item_id", "source", "title", "brand", "commodity")


class ScoringJob(BaseModel):
    snapshot: Snapshot
    tracking: str
    models: dict[str, str]
    """By task, the address of the champion's MLflow model; and below, that of its run's files."""
    runs: dict[str, str]
    shards: int = 0
    carried_from: str | None = None

    @staticmethod
    def load(address: str) -> "ScoringJob":
        system, path = located(address)
        return ScoringJob.model_validate_json(system.cat_file(f"{path}/job.json"))

    @cached_property
    def downloads(self) -> Downloads:
        return Downloads(self.tracking)

    def bundle(self, task: str) -> Path:
        return self.downloads.local(self.models[task]) / BUNDLE

    def file(self, task: str, name: str) -> Path:
        return self.downloads.local(f"{self.runs[task]}/{name}")


def batches(path: Path, rows: int, columns: tuple[str, ...] | None = None) -> Iterator[pl.DataFrame]:
    with pq.ParquetFile(path) as file:
        for batch in file.iter_batches(rows, columns=columns and list(columns)):
            yield pl.DataFrame(batch)


def plan_scoring(workspace: Workspace) -> str | None:
    """The job's address, or None when the latest snapshot is still current."""
    registry, tasks = open_registry(workspace), workspace.params.ordered_tasks()
    champions = {task.name: version for task in tasks if (version := registry.aliased(task.name))}
    with opened(workspace) as repo:
        kinds = version_data(workspace, repo).prepare
        titled = [t.name for t in tasks if t.name in champions and t.scores_titles and "catalog" in kinds]
        listed = [t for t in tasks if t.name in champions and t.publish and set(t.requires) <= set(kinds)]
        read = {kind for task in listed for kind in (task.name, *task.requires)} | ({"catalog"} if titled else set())
        now = datetime.now(UTC)
        snapshot = Snapshot(
            name=f"{now:%Y%m%dT%H%M%S.%f}Z",
            created=now,
            tasks=titled,
            models={
                name: Champion(version=str(champions[name].version), run_id=str(champions[name].run_id))
                for name in (*titled, *(task.name for task in listed))
            },
            data=data_hashes(workspace, [kind for kind in kinds if kind in read]),
        )
        last = snapshots.latest(workspace.scores)
        if not snapshot.models or (last and (last.models, last.data) == (snapshot.models, snapshot.data)):
            log.info("scoring: %s", "the scores are current" if snapshot.models else "no catalogue with a champion yet")
            return None
        dvc_push(workspace, repo, kinds)
        runs = {name: registry.run_of(champions[name]) for name in snapshot.models}
        job = ScoringJob(
            snapshot=snapshot,
            tracking=registry.uri,
            models={name: registry.model_address(run) for name, run in runs.items()},
            runs={name: run.info.artifact_uri for name, run in runs.items()},
        )
        address = f"{objects_uri(workspace)}/jobs/score-{snapshot.name}"
        if titled:
            _write_shards(workspace, job, address, last)
    system, path = located(address)
    system.pipe_file(f"{path}/job.json", job.model_dump_json().encode())
    return address


def _write_shards(workspace: Workspace, job: ScoringJob, address: str, last: Snapshot | None) -> None:
    """Rows that the last snapshot scored with the same input and models are listed in `carried`, and not sent."""
    system, path = located(address)
    catalog, size = workspace.prepared("catalog") / "rows.parquet", workspace.params.scoring.shard_rows

    def keys(file: Path) -> pl.Series:
        return pl.concat([pl.Series(dtype=pl.UInt64), *(rows.hash_rows() for rows in batches(file, size, INPUTS))])

    today = keys(catalog)
    fresh = pl.repeat(True, len(today), eager=True)
    if last and last.title_models == job.snapshot.title_models:
        before = keys(workspace.scores / last.name / snapshots.CATALOG)
        fresh, job.carried_from = ~today.is_in(before.implode()), last.name
        with system.open(f"{path}/carried", "wb") as file:
            before.is_in(today.implode()).to_frame("carried").write_parquet(file)
    job.snapshot.rows, job.snapshot.rows_scored = len(today), int(fresh.sum())

    def send(rows: pl.DataFrame) -> None:
        with system.open(f"{path}/{job.shards}.in", "wb") as file:
            rows.write_parquet(file, compression="lz4")
        job.shards += 1

    held = pl.DataFrame(schema=dict.fromkeys(INPUTS, pl.String))
    for rows in chosen(catalog, fresh, INPUTS):
        held = held.vstack(rows)
        while held.height >= size:
            send(held.head(size))
            held = held.slice(size)
    if held.height:
        send(held)


def chosen(file: Path, mask: pl.Series, columns: tuple[str, ...] | None = None) -> Iterator[pl.DataFrame]:
    start = 0
    for rows in batches(file, 100_000, columns):
        yield rows.filter(mask.slice(start, rows.height))
        start += rows.height


def score_shard(address: str, number: int) -> None:
    """Needs no workspace: the rows come from the object store, and the models from MLflow."""
    job, (system, path) = ScoringJob.load(address), located(address)
    models = [Model(task, champion.version, job.bundle(task)) for task, champion in job.snapshot.title_models.items()]
    with tempfile.TemporaryDirectory(prefix="skuflow-") as folder, system.open(f"{path}/{number}.in") as file:
        rows = pl.read_parquet(file).with_columns(error=pl.lit(None, pl.String), warning=pl.lit(None, pl.String))
        write_rows(score_stream([rows], models), Path(folder, "out.parquet"))
        system.put_file(str(Path(folder, "out.parquet")), f"{path}/{number}.out")
    worker = f"{os.environ.get('SKUFLOW_WORKER', socket.gethostname())}:{os.getppid()}"
    system.pipe_file(f"{path}/{number}.done", worker.encode())
