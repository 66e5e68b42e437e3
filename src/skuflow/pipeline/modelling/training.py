"""The stages that make models: fitting a candidate, and keeping a teacher's lessons."""

import json
import logging
import os
import pkgutil
import socket
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import mlflow
import polars as pl

from skuflow.files import fingerprint, whole, write_json
from skuflow.models.bundle import load_bundle
from skuflow.models.predictor import Predictor
from skuflow.pipeline.modelling.checkpoints import StoredJournal
from skuflow.pipeline.modelling.material import load_material
from skuflow.pipeline.plan import Plan, Stage, code_version, key
from skuflow.pipeline.stores import discard, objects_uri, open_registry
from skuflow.pipeline.versioning import data_hashes
from skuflow.pipeline.workspace import Workspace
from skuflow.registry import runs
from skuflow.registry.card import model_card
from skuflow.registry.packing import pack
from skuflow.registry.provenance import SEEN, Provenance, rows_hash, text_keys
from skuflow.scoring import drift
from skuflow.tasks.speed import rows_a_second
from skuflow.tasks.task import Candidate, Material, Task, get_task

log = logging.getLogger(__name__)


def train(workspace: Workspace, task: str, model: str) -> None:
    stage = Plan.load(workspace).train[key(task, model)]
    run_id, headline = fit_and_log(workspace, workspace.params.candidate(task, model), stage)
    write_json(workspace.root / "metrics" / task / f"{model}.json", headline)
    write_json(workspace.run_record(task, model), {"run_id": run_id})


def teach(workspace: Workspace, task_name: str, model: str) -> None:
    task, registry = get_task(task_name), open_registry(workspace)
    material, _ = load_material(workspace, task, Plan.load(workspace).teach[key(task_name, model)].kinds)
    run = registry.client.get_run(json.loads(workspace.run_record(task_name, model).read_bytes())["run_id"])
    assert task.teach
    log.info("%s: %s labels text for its students", task_name, model)
    with whole(workspace.taught(task_name, model)) as draft:
        pkgutil.resolve_name(task.teach)(load_bundle(registry.bundle(run)), material).write_parquet(draft)


def fit_and_log(workspace: Workspace, candidate: Candidate, stage: Stage) -> tuple[str, dict[str, float]]:
    """Give the run's id and its main figures. Every figure is that of the bundle, loaded again."""
    task, registry = candidate.task, open_registry(workspace)
    material, test = load_material(workspace, task, stage.kinds)
    used = {name: registry.run_of(registry.version(name, number)) for name, number in stage.champions.items()}
    material = replace(
        material,
        champions={name: registry.bundle(run) for name, run in used.items()},
        taught=pl.read_parquet(workspace.taught(task.name, candidate.teacher), glob=False)
        if candidate.teacher
        else None,
    )
    made_of = Provenance(
        task=task.name,
        model=candidate.name,
        code=code_version(),
        data=data_hashes(workspace, stage.kinds),
        batches=sorted({b for rows in (material.train, *material.extras.values()) for b in rows["batch"].unique()}),
        classes=task.classes(material.train),
        options=material.options.model_dump(mode="json"),
        champions=stage.champions,
    )
    lessons = material.taught is not None and workspace.params.candidate(task.name, str(candidate.teacher)).settings
    inputs = fingerprint([made_of.model_dump(), candidate.settings.model_dump(mode="json"), repr(lessons)])
    checkpoints = f"{objects_uri(workspace)}/checkpoints/{inputs}"
    tags = {"inputs": inputs, "test_rows_hash": rows_hash(test.select(task.kind.columns))}
    tags |= {
        "job": os.environ.get("SKUFLOW_JOB", "none"),
        "worker": os.environ.get("SKUFLOW_WORKER", socket.gethostname()),
    }
    runs.close_abandoned(registry, task.name, "inputs", inputs)

    log.info("%s: training %s", task.name, candidate.name)
    with runs.tracked(registry, candidate, made_of, tags) as run_id, tempfile.TemporaryDirectory() as scratch:
        start, bundle = time.monotonic(), Path(scratch, "bundle")
        journal = StoredJournal(f"{task.name} {candidate.name}", Path(scratch, "checkpoints"), checkpoints)
        pack(candidate.fit(material, journal), task, bundle)
        runs.log_metrics({"training_seconds": time.monotonic() - start})

        model = load_bundle(bundle)
        splits = {name: rows for name, rows in {"dev": material.dev, "test": test}.items() if not rows.is_empty()}
        results = {name: task.evaluation(model, rows, material) for name, rows in splits.items()}
        for name, result in results.items():
            runs.log_evaluation(result, name)
        speed = rows_a_second(model, task.probe(material))
        runs.log_metrics({runs.SPEED: speed})
        _log_yardsticks(task, model, material)
        sizes = {name: rows.height for name, rows in {"train": material.train, **splits}.items()}
        runs.log_bundle(bundle, task, model_card(candidate, made_of, sizes, results, speed))
        mlflow.log_params({f"rows.{name}": size for name, size in sizes.items()})
    discard(checkpoints)

    headline = {split: result.metrics[task.metric] for split, result in results.items()}
    scores = "".join(f"{split} {task.metric} {value:.1%}, " for split, value in headline.items())
    log.info("%s: %s has %s%s rows a second", task.name, candidate.name, scores, f"{speed:,.0f}")
    return run_id, {split: round(value, 4) for split, value in headline.items()} | {runs.SPEED: round(speed)}


def _log_yardsticks(task: Task, model: Predictor, material: Material) -> None:
    """What the gate and drift detection will need once today's data has moved on."""
    seen = pl.concat([material.train[task.kind.text], material.dev[task.kind.text]])
    runs.log_rows(text_keys(seen).to_frame(), SEEN)
    if material.dev.is_empty():
        return
    trivial = task.evaluation(pkgutil.resolve_name(task.trivial)(material), material.dev, material)
    runs.log_metrics({name: trivial.metrics[name] for name in trivial.scorers}, "trivial_dev_")
    if task.scores_titles:
        # Rows that the model did not train on: on its own training rows it knows every word and is too sure.
        rows = task.probe(material).sample(min(drift.SAMPLE, material.dev.height), seed=0)
        known = drift.known_tokens(material.train["title"])
        runs.log_rows(known, drift.KNOWN)
        runs.log_rows(drift.signals(rows.hstack(model.predict(rows)), task, known), drift.REFERENCE)
