"""`.skuflow/plan.yaml`: the stages that `dvc.yaml` expands to, given the data and the profile."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Self

import yaml
from pydantic import BaseModel

from skuflow.data.kind import UNLABELLED
from skuflow.files import fingerprint, whole
from skuflow.pipeline.ingestion import ledger
from skuflow.pipeline.workspace import Workspace
from skuflow.tasks.task import Candidate, Task

PLAN = ".skuflow/plan.yaml"
_NOTHING = dict.fromkeys(["labels", "corpus", "queries", "brands", "products", "teacher"], ".skuflow/format")


class Stage(BaseModel):
    task: str
    model: str
    reads: dict[str, str]
    """A path for each of the inputs in `dvc.yaml`."""
    champions: dict[str, str] = {}
    teacher: str | None = None
    competes: bool = True
    """False for a teacher that the profile does not list itself."""

    @property
    def kinds(self) -> list[str]:
        return [Path(path).name for path in self.reads.values() if path.startswith("data/prepared/")]


class Plan(BaseModel):
    code: str = ""
    tracking: str = ""
    """A stage's output names a run in this store, so a move to another store makes it stale."""
    prepare: list[str] = []
    train: dict[str, Stage] = {}
    teach: dict[str, Stage] = {}

    @classmethod
    def load(cls, workspace: Workspace) -> Self:
        return cls.model_validate(yaml.safe_load((workspace.root / PLAN).read_bytes()))

    def save(self, workspace: Workspace) -> None:
        with whole(workspace.root / PLAN) as draft:
            draft.write_text("# Written by skuflow.\n" + yaml.safe_dump(self.model_dump(), sort_keys=False))

    def models(self, task: str) -> list[str]:
        return [stage.model for stage in self.train.values() if stage.task == task]

    def update_data(self, workspace: Workspace) -> None:
        """Follow the kinds that have data now, and drop the candidates that read one that has gone."""
        self.code, self.tracking = code_version(), workspace.params.stores.tracking or "embedded"
        self.prepare = [kind for kind in (*workspace.params.tasks, *UNLABELLED) if ledger.active(workspace, kind)]
        for task in {stage.task for stage in self.train.values() if not set(stage.kinds) <= set(self.prepare)}:
            self._drop(task)

    def update_task(self, task: Task, candidates: list[Candidate], champions: dict[str, str]) -> None:
        self._drop(task.name)
        labelled = task.name in self.prepare
        if not labelled and not (task.requires and set(task.requires) <= set(self.prepare)):
            return
        for candidate in candidates:
            if labelled or not candidate.architecture.needs_labels:
                reads = self._reads(task, candidate.architecture.uses)
                if teacher := candidate.teacher:
                    concerned = [one for one in candidates if teacher in (one.name, one.teacher)]
                    uses = [kind for one in concerned for kind in one.architecture.uses]
                    lessons = self._reads(task, uses) | {"teacher": f"runs/{task.name}/{teacher}.json"}
                    self.teach[key(task.name, teacher)] = Stage(task=task.name, model=teacher, reads=lessons)
                    reads["teacher"] = f"data/taught/{task.name}/{teacher}.parquet"
                used = {name: champions[name] for name in candidate.architecture.needs if name in champions}
                stage = Stage(task=task.name, model=candidate.name, reads=reads, champions=used, teacher=teacher)
                self.train[key(task.name, candidate.name)] = stage

    def _reads(self, task: Task, uses: Sequence[str]) -> dict[str, str]:
        kinds = [kind for kind in (task.name, *task.requires, *uses) if kind in self.prepare]
        return _NOTHING | {"labels" if kind == task.name else kind: f"data/prepared/{kind}" for kind in kinds}

    def _drop(self, task: str) -> None:
        self.train = {name: stage for name, stage in self.train.items() if stage.task != task}
        self.teach = {name: stage for name, stage in self.teach.items() if stage.task != task}


def key(task: str, model: str) -> str:
    return f"{task}-{model}"


@cache
def code_version() -> str:
    """A hash of the source that prepares data and makes models."""
    source = Path(__file__).parents[1]
    layers = ("text", "models", "training", "data", "tasks")
    files = [path for layer in layers for path in (source / layer).rglob("*.py")]
    files += [
        source / "pipeline" / name
        for name in ("ingestion/prepare.py", "modelling/material.py", "modelling/training.py")
    ]
    return fingerprint({path.relative_to(source).as_posix(): path.read_text(encoding="utf-8") for path in files})
