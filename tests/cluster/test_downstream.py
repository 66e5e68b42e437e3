"""The wheel's demo, and each of its champions in an environment that has only its own requirements."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import cache
from urllib.request import Request, urlopen

import psutil
import pytest

from skuflow.pipeline.stores import open_registry
from skuflow.pipeline.workspace import Workspace
from skuflow.tasks.task import get_task, task_names
from tests.helpers import REPOSITORY, free_port, wait_for

pytestmark = pytest.mark.cluster

TEXT = "华为蓝牙耳机"


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", "site", REPOSITORY],
        cwd=folder,
        check=True,
    )
    environment = os.environ | {"PYTHONPATH": str(folder / "site")}
    subprocess.run([sys.executable, "-m", "skuflow", "demo"], cwd=folder, env=environment, check=True)
    return open_registry(Workspace(folder / "skuflow-demo"))


class Team:
    """A new virtual environment, far from the checkout."""

    def __init__(self, folder, registry):
        self.folder, self.bin = folder, folder / "venv" / "bin"
        subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
        ours = ("PYTHONPATH", "MLFLOW_REGISTRY", "MLFLOW_TRACKING")  # MLflow exports the store that was opened last.
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.environment |= {"PATH": f"{self.bin}:{os.environ['PATH']}", "MLFLOW_TRACKING_URI": registry.uri}

    def python(self, *arguments):
        return subprocess.check_output(
            [self.bin / "python", *arguments], cwd=self.folder, env=self.environment, text=True, timeout=600
        )


@pytest.fixture(scope="module")
def team_of(tmp_path_factory, registry):
    @cache
    def new_team(task):
        requirements = registry.model_folder(registry.run_of(registry.aliased(task))) / "requirements.txt"
        assert not [name for name in ("skuflow", "airflow", "dvc") if name in requirements.read_text()]
        team = Team(tmp_path_factory.mktemp(task), registry)
        team.python("-m", "pip", "install", "-q", "--no-compile", "-r", requirements)
        return team

    return new_team


@pytest.mark.parametrize("task", task_names())
def test_a_champion_loads_by_its_address_and_answers_under_mlflow_models_serve(team_of, task):
    team = team_of(task)
    port, address, rows = free_port(), f"models:/skuflow_{task}@champion", [{get_task(task).inputs[0]: TEXT}]
    script = f"""if True:
        import json, mlflow, pandas
        print(json.dumps(mlflow.pyfunc.load_model({address!r}).predict(pandas.DataFrame({rows})).to_dict("records")))
    """
    loaded = json.loads(team.python("-c", script))
    assert list(loaded[0]) == list(get_task(task).outputs)

    def answer():
        assert server.poll() is None
        body, headers = json.dumps({"dataframe_records": rows}).encode(), {"Content-Type": "application/json"}
        with suppress(OSError), urlopen(Request(f"http://127.0.0.1:{port}/invocations", body, headers)) as reply:
            return json.load(reply)

    serve = [
        team.bin / "mlflow",
        "models",
        "serve",
        "-m",
        address,
        "--env-manager",
        "local",
        "-h",
        "127.0.0.1",
        "-p",
        str(port),
    ]
    server = psutil.Popen(serve, cwd=team.folder, env=team.environment)
    try:
        assert wait_for(answer, "an answer", 120)["predictions"] == loaded
    finally:
        for process in [*server.children(recursive=True), server]:
            process.kill()


@pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java")
def test_a_champion_runs_as_a_spark_udf(team_of):
    team = team_of("category")
    team.python("-m", "pip", "install", "-q", "--no-compile", "pyspark>=4,<5")
    team.environment["SPARK_LOCAL_IP"] = "127.0.0.1"
    script = f"""if True:
        import mlflow
        from pyspark.sql import SparkSession, functions
        spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
        model = mlflow.pyfunc.spark_udf(spark, "models:/skuflow_category@champion", env_manager="local")
        rows = spark.createDataFrame([("{TEXT}",), ("五常大米5kg",)], ["title"])
        print(*(row.out.category for row in rows.withColumn("out", model(functions.struct("title"))).collect()))
    """
    assert team.python("-c", script).splitlines()[-1] == "手机数码 粮油调味"
