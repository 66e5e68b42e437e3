"""The MLflow store: experiments, registered versions, aliases and their files."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import mlflow
from mlflow import MlflowClient
from mlflow.entities import Run
from mlflow.entities.model_registry import ModelVersion
from mlflow.exceptions import MlflowException

from skuflow.errors import SkuflowError
from skuflow.registry.downloads import BUNDLE, Downloads

CHAMPION = "champion"
PREVIOUS = "previous"


def model_name(task: str) -> str:
    return f"skuflow_{task}"


@dataclass(frozen=True)
class Registry:
    uri: str
    artifacts: Path | None = None
    """Where new experiments keep their files. A tracking server decides that itself."""

    @cached_property
    def client(self) -> MlflowClient:
        # Parts of MLflow, such as resolving a logged model, look only at the addresses set for the whole process.
        mlflow.set_tracking_uri(self.uri)
        mlflow.set_registry_uri(self.uri)
        return MlflowClient(self.uri, self.uri)

    @cached_property
    def _downloads(self) -> Downloads:
        return Downloads(self.uri)

    def experiment(self, name: str) -> str:
        """The id of `skuflow/<name>`, which is made if need be."""
        title = f"skuflow/{name}"
        if not self.client.get_experiment_by_name(title):
            try:
                location = (self.artifacts / name).as_uri() if self.artifacts else None
                self.client.create_experiment(title, location, {"mlflow.experimentKind": "custom_model_development"})
            except MlflowException as error:
                if error.error_code != "RESOURCE_ALREADY_EXISTS":  # Another trainer was quicker.
                    raise
        experiment = self.client.get_experiment_by_name(title)
        assert experiment
        return str(experiment.experiment_id)

    def runs(self, experiment: str, condition: str = "", limit: int = 1000) -> list[Run]:
        """Newest first."""
        return list(self.client.search_runs([self.experiment(experiment)], condition, max_results=limit))

    def versions(self, task: str) -> list[ModelVersion]:
        return list(self.client.search_model_versions(f"name = '{model_name(task)}'"))

    def version(self, task: str, number: str) -> ModelVersion:
        versions = {str(version.version): version for version in self.versions(task)}
        if number not in versions:
            known = ", ".join(sorted(versions, key=int)) or "none yet"
            raise SkuflowError(f"{model_name(task)} has no version {number}. Its versions: {known}.")
        return versions[number]

    def aliased(self, task: str, alias: str = CHAMPION) -> ModelVersion | None:
        models = self.client.search_registered_models(f"name = '{model_name(task)}'")
        number = models[0].aliases.get(alias) if models else None
        return self.client.get_model_version(model_name(task), str(number)) if number else None

    def run_of(self, version: ModelVersion) -> Run:
        return self.client.get_run(str(version.run_id))

    def register(self, task: str, run: Run) -> ModelVersion:
        """The run's model as a registered version. A run is registered only once."""
        name = model_name(task)
        for version in self.versions(task):
            if version.run_id == run.info.run_id:
                return version
        if not self.client.search_registered_models(f"name = '{name}'"):
            self.client.create_registered_model(name, description=f"Load it as `models:/{name}@{CHAMPION}`.")
        model_id = run.data.tags["model_id"]
        return self.client.create_model_version(
            name,
            f"models:/{model_id}",
            run.info.run_id,
            tags={key: run.data.tags[key] for key in ("model", "data_hash", "code")},
            description=self.file(run, "model_card.md").read_text(encoding="utf-8"),
            model_id=model_id,
        )

    def model_address(self, run: Run) -> str:
        return str(self.client.get_logged_model(run.data.tags["model_id"]).artifact_location)

    def model_folder(self, run: Run) -> Path:
        """The run's MLflow model on this machine."""
        return self._downloads.local(self.model_address(run))

    def bundle(self, run: Run) -> Path:
        return self.model_folder(run) / BUNDLE

    def file(self, run: Run, name: str) -> Path:
        return self._downloads.local(f"{run.info.artifact_uri}/{name}")
