"""Scheduled scoring after its shards: one whole snapshot, with its drift findings and its rows for review."""

import logging
import pkgutil
import shutil
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from skuflow.data.writing import write_rows
from skuflow.files import whole
from skuflow.models.bundle import load_bundle
from skuflow.pipeline.batch.shards import INPUTS, ScoringJob, chosen
from skuflow.pipeline.modelling.material import load_material
from skuflow.pipeline.stores import discard, located, objects_uri
from skuflow.pipeline.telling.notify import notify
from skuflow.pipeline.workspace import Workspace
from skuflow.scoring import drift, snapshots
from skuflow.scoring.snapshots import CATALOG, MANIFEST, Snapshot
from skuflow.tasks.task import Task, get_task

log = logging.getLogger(__name__)


def publish(workspace: Workspace, address: str) -> None:
    name = Path(address).name.removeprefix("score-")
    folder, settings = workspace.scores / name, workspace.params.scoring
    with workspace.lock("scores"):
        for draft in workspace.scores.glob(".*.partial"):  # Left by a step that was killed.
            shutil.rmtree(draft, ignore_errors=True)
        if not folder.exists():
            with whole(folder) as draft:
                draft.mkdir()
                _assemble(workspace, ScoringJob.load(address), address, draft)
        last = snapshots.latest(workspace.scores)
        newest = max(name, last.name) if last else name
        if workspace.params.stores.objects:
            _upload(folder, f"{objects_uri(workspace)}/scores", newest == name)
        for old in snapshots.make_latest(workspace.scores, newest, settings.keep_snapshots):
            discard(f"{objects_uri(workspace)}/scores/{old}")
    discard(address)

    snapshot = snapshots.latest(workspace.scores)
    assert snapshot
    log.info("scoring: published %s rows, %s newly scored", f"{snapshot.rows:,}", f"{snapshot.rows_scored:,}")
    for task in snapshot.tasks:
        for against in dict.fromkeys(finding.against for finding in snapshot.drift):
            found = [f for f in snapshot.drift if f.drifted and (f.task, f.against) == (task, against)]
            if changes := ", ".join(f"{finding.signal} ({finding.before} → {finding.now})" for finding in found):
                log.warning("%s: drift against %s in %s", task, against, changes)
                notify(workspace.params.notify, "drift", f"{task}: drift against {against} in {changes}")


def _assemble(workspace: Workspace, job: ScoringJob, address: str, folder: Path) -> None:
    snapshot, last = job.snapshot, snapshots.latest(workspace.scores)
    if snapshot.tasks:
        system, path = located(address)
        snapshot.workers = [system.cat_file(f"{path}/{number}.done").decode() for number in range(job.shards)]
        write_rows(_rows(workspace, job, address), folder / CATALOG)
        if (
            written := pl.scan_parquet(folder / CATALOG, glob=False).select(pl.len()).collect().item()
        ) != snapshot.rows:
            raise RuntimeError(f"The catalogue has {snapshot.rows} rows, but the snapshot would have {written}.")
    before = _sample(workspace.scores / last.name, last.rows) if last and last.tasks else None
    now = _sample(folder, snapshot.rows) if snapshot.tasks else None
    for task in map(get_task, snapshot.models):
        if now is not None and task.name in snapshot.tasks:
            earlier = before if last and task.name in last.tasks else None
            snapshot.drift += _drift(workspace, job, task, now, earlier)
            _write_review(workspace, task, folder)
        if task.publish:
            _write_lists(workspace, job, last, task, folder)
    (folder / MANIFEST).write_text(snapshot.model_dump_json(indent=2), encoding="utf-8")


def _rows(workspace: Workspace, job: ScoringJob, address: str) -> Iterator[pl.DataFrame]:
    system, path = located(address)
    if job.carried_from:
        with system.open(f"{path}/carried") as file:
            carried = pl.read_parquet(file).to_series()
        yield from chosen(workspace.scores / job.carried_from / CATALOG, carried)
    for number in range(job.shards):
        with system.open(f"{path}/{number}.out") as file:
            yield pl.read_parquet(file)


def _sample(folder: Path, rows: int) -> pl.DataFrame:
    """Chosen by hash, so that it does not depend on the rows' order."""
    one_in = max(1, rows // drift.SAMPLE)
    picked = pl.scan_parquet(folder / CATALOG, glob=False).filter(pl.struct(INPUTS[:3]).hash() % one_in == 0)
    return picked.collect(engine="streaming")


def _drift(
    workspace: Workspace, job: ScoringJob, task: Task, now: pl.DataFrame, before: pl.DataFrame | None
) -> list[drift.Finding]:
    known, reference = (pl.read_parquet(job.file(task.name, n), glob=False) for n in (drift.KNOWN, drift.REFERENCE))
    yardsticks = {"the training data": reference}
    if before is not None:
        yardsticks["the last batch"] = drift.signals(before, task, known)
    today, threshold = drift.signals(now, task, known), workspace.params.scoring.drift_threshold
    return [f for name, old in yardsticks.items() for f in drift.compare(old, today, task.name, name, threshold)]


def _write_review(workspace: Workspace, task: Task, folder: Path) -> None:
    """The source `review` sends these rows to training alone: rows picked by a model's doubt would skew its test."""
    if task.confidence:
        settings = workspace.params.scoring
        rows = pl.scan_parquet(folder / CATALOG, glob=False).select("title", *task.kind.labels, task.confidence)
        unsure = rows.filter(pl.col(task.confidence) < settings.review_below).unique("title")
        worst = unsure.bottom_k(settings.review_rows, by=[task.confidence, "title"]).sort(task.confidence, "title")
        write_rows(worst.with_columns(source=pl.lit("review")).collect(), folder / f"review_{task.name}.csv")


def _write_lists(workspace: Workspace, job: ScoringJob, last: Snapshot | None, task: Task, folder: Path) -> None:
    paths = [f"data/prepared/{kind}" for kind in (task.name, *task.requires)]
    snapshot, champion = job.snapshot, job.snapshot.models[task.name]
    if last and last.models.get(task.name) == champion and all(last.data.get(p) == snapshot.data.get(p) for p in paths):
        shutil.copytree(workspace.scores / last.name / task.name, folder / task.name)
        return
    with workspace.lock("data"):
        material, _ = load_material(workspace, task, [Path(path).name for path in paths if path in snapshot.data])
    model = load_bundle(job.bundle(task.name))
    (folder / task.name).mkdir()
    pkgutil.resolve_name(str(task.publish))(model, material, folder / task.name)


def _upload(folder: Path, address: str, newest: bool) -> None:
    """An object store has no rename, so the manifest goes last: a snapshot without one is not there yet."""
    system, path = located(address)
    for file in sorted(folder.rglob("*"), key=lambda file: file.name == MANIFEST):
        if file.is_file():
            system.put_file(str(file), f"{path}/{file.relative_to(folder.parent).as_posix()}")
    if newest:
        system.put_file(str(folder / MANIFEST), f"{path}/latest.json")
