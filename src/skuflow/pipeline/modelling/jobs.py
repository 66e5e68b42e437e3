"""Training away from the workspace.

A job is a copy of the workspace's few small DVC files, at an address that any worker can reach. A worker makes a
scratch workspace from it, pulls the data, runs one stage and pushes the outputs. So training needs no shared folder,
holds no lock, and is not disturbed by files or settings that change meanwhile.
"""

import json
import logging
import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from skuflow.errors import SkuflowError
from skuflow.pipeline.plan import PLAN, Plan, code_version, key
from skuflow.pipeline.stores import discard, dvc_remote, located, objects_uri, open_registry, tracking_uri
from skuflow.pipeline.versioning import dvc_push, opened, read_lock, repository, stale_stages, version_data, write_lock
from skuflow.pipeline.workspace import FORMAT, Workspace
from skuflow.tasks.task import Candidate, get_task

log = logging.getLogger(__name__)

NOTHING_DUE = "nothing is stale"
_KEEP_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**32)}
"""For the stages' processes. glibc would return each large tensor to the system, and fault it in again next step."""
_SHARE_CORES = {"GOMP_SPINCOUNT": "10000"}
"""torch's threads wait for each other by spinning. At the usual 300,000, one busy core all but stops training."""


def plan_training(workspace: Workspace, task: str, profile: str | None = None) -> str | None:
    """The address of a job for the profile's candidates that DVC finds stale, or None if the task has no data."""
    profile = profile or workspace.params.profile
    candidates = workspace.params.candidates(task, profile)
    with opened(workspace) as repo:
        plan = planned(workspace, repo, task, candidates)
        models = plan.models(task)
        for model in models:
            plan.train[key(task, model)].competes = model in workspace.params.of(task).profiles[profile]
        plan.save(workspace)
        if not models:
            return None
        stages = [f"train@{key(task, model)}" for model in models]
        stale = stale_stages(repo, stages + [f"teach@{name}" for name, s in plan.teach.items() if s.task == task])

        def is_stale(model: str | None, *steps: str) -> bool:
            return any(f"{step}@{key(task, str(model))}" in stale for step in steps)

        due = [c for c in candidates if is_stale(c.name, "train") or is_stale(c.teacher, "train", "teach")]
        if not due:
            log.info("%s: nothing to train", task)
        return dispatch(workspace, repo, plan, task, due) if due else NOTHING_DUE


def due_models(address: str, students: bool) -> list[str]:
    if address == NOTHING_DUE:
        return []
    return [model for model, teacher in _job(address)["due"].items() if bool(teacher) == students]


def _job(address: str) -> Any:
    system, path = located(address)
    return json.loads(system.cat_file(f"{path}/job.json"))


def planned(workspace: Workspace, repo: Any, task_name: str, candidates: list[Candidate]) -> Plan:
    plan, task = version_data(workspace, repo), get_task(task_name)
    champions = {}
    for name in {need for candidate in candidates for need in candidate.architecture.needs}:
        if version := open_registry(workspace).aliased(name):
            champions[name] = str(version.version)
    plan.update_task(task, candidates, champions)
    return plan


def dispatch(workspace: Workspace, repo: Any, plan: Plan, task: str, due: list[Candidate]) -> str:
    """Put a job where workers can reach it, with the data that it needs, and give its address."""
    open_registry(workspace).experiment(task)
    dvc_push(workspace, repo, plan.prepare)
    params = yaml.safe_load((workspace.root / "params.yaml").read_bytes())
    params["stores"] = {"tracking": tracking_uri(workspace), "objects": objects_uri(workspace)}
    files = {
        "params.yaml": yaml.safe_dump(params, sort_keys=False),
        "dvc.yaml": (workspace.root / "dvc.yaml").read_text(encoding="utf-8"),
        "dvc.lock": (workspace.root / "dvc.lock").read_text(encoding="utf-8"),
        PLAN: yaml.safe_dump(plan.model_dump()),
        ".skuflow/format": f"{FORMAT}\n",
    }
    address = f"{objects_uri(workspace)}/jobs/train-{uuid.uuid4().hex}"
    system, path = located(address)
    job = {"remote": dvc_remote(workspace), "files": files, "due": {model.name: model.teacher for model in due}}
    system.pipe_file(f"{path}/job.json", json.dumps(job).encode())
    return address


@contextmanager
def scratch_workspace(address: str, task: str, model: str) -> Iterator[tuple[Workspace, Any]]:
    """A workspace of this worker's own that holds all that the model's stage reads."""
    job = _job(address)
    with tempfile.TemporaryDirectory(prefix="skuflow-") as folder:
        workspace = Workspace(Path(folder).resolve())
        workspace.state.mkdir()
        for name, text in job["files"].items():
            (workspace.root / name).write_text(text, encoding="utf-8")
        plan = Plan.load(workspace)
        if plan.code != code_version():
            raise SkuflowError("This worker has another version of skuflow than the one that planned the job.")
        write_lock(workspace.root, read_lock(workspace.root) | _results(address))
        stages = [plan.train[key(task, model)]]
        teacher = stages[0].teacher
        stages += [plan.train[key(task, teacher)], plan.teach[key(task, teacher)]] if teacher else []
        with repository(workspace.root, job["remote"]) as repo:
            repo.pull(sorted({f"prepare@{kind}" for stage in stages for kind in stage.kinds}))
            if teacher:
                _reproduce(repo, address, f"train@{key(task, teacher)}")
                _reproduce(repo, address, f"teach@{key(task, teacher)}")
            yield workspace, repo


def train_candidate(address: str, task: str, model: str) -> None:
    os.environ["SKUFLOW_JOB"] = Path(address).name
    for name, value in (_KEEP_MEMORY | _SHARE_CORES).items():
        os.environ.setdefault(name, value)
    with scratch_workspace(address, task, model) as (_, repo):
        _reproduce(repo, address, f"train@{key(task, model)}")


def _reproduce(repo: Any, address: str, stage: str) -> None:
    """Run the stage unless DVC has its outputs from any earlier run, and hand back its entry in `dvc.lock`."""
    repo.reproduce([stage], single_item=True, pull=True)
    repo.push([stage], run_cache=True)
    system, path = located(address)
    system.pipe_file(f"{path}/{stage}.yaml", yaml.safe_dump({stage: read_lock(Path(repo.root_dir))[stage]}).encode())


def _results(address: str) -> dict[str, Any]:
    system, path = located(address)
    entries = [yaml.safe_load(system.cat_file(file)) for file in sorted(system.find(path)) if file.endswith(".yaml")]
    return {stage: entry for one in entries for stage, entry in (one or {}).items()}


def collect(workspace: Workspace, task: str, address: str) -> list[str]:
    """Bring the job's outputs into the workspace, and give the run ids of the task's candidates."""
    system, path = located(address)
    if address != NOTHING_DUE and system.exists(f"{path}/job.json"):  # A retry may find the job collected already.
        from skuflow.registry.runs import close_abandoned

        with opened(workspace) as repo:
            plan = Plan.load(workspace)
            current = {f"train@{name}" for name in plan.train} | {f"teach@{name}" for name in plan.teach}
            if results := {stage: entry for stage, entry in _results(address).items() if stage in current}:
                write_lock(workspace.root, read_lock(workspace.root) | results)
                repo.pull(list(results), force=True)
            for model in _job(address)["due"]:
                if f"train@{key(task, model)}" not in results:  # Its last run was scored on other dev rows.
                    workspace.run_record(task, model).unlink(missing_ok=True)
        close_abandoned(open_registry(workspace), task, "job", Path(address).name)
        discard(address)
    return candidate_runs(workspace, task)


def candidate_runs(workspace: Workspace, task: str) -> list[str]:
    stages = [stage for stage in Plan.load(workspace).train.values() if stage.task == task and stage.competes]
    records = [workspace.run_record(task, stage.model) for stage in stages]
    return [json.loads(path.read_bytes())["run_id"] for path in records if path.exists()]


def try_candidate(workspace: Workspace, candidate: Candidate) -> str:
    """Train and log an experiment on today's data, and give its run's id. The gate never sees it."""
    from skuflow.pipeline.modelling.training import fit_and_log

    task, params = candidate.task.name, workspace.params
    teachers = [params.candidate(task, candidate.teacher)] if candidate.teacher else []
    with opened(workspace) as repo:
        plan = planned(workspace, repo, task, [*teachers, candidate])
        if candidate.name not in plan.models(task):
            raise SkuflowError(f"The task {task} has no rows to train on. Add some with `skuflow add {task} FILE`.")
        address = dispatch(workspace, repo, plan, task, [candidate])
    os.environ["SKUFLOW_JOB"] = "try"
    try:
        with scratch_workspace(address, task, candidate.name) as (scratch, _):
            return fit_and_log(scratch, candidate, plan.train[key(task, candidate.name)])[0]
    finally:
        discard(address)
