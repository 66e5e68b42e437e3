"""Run skuflow and its peers on a folder of data sets, and print quality and speed through each interface.

The workspace is kept in WORK, so a second call trains nothing.
"""

import argparse
import os
import sqlite3
import statistics
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import mlflow.pyfunc
import numpy as np
import polars as pl
import psutil
from peers import PEERS

from skuflow.models.bundle import load_bundle
from skuflow.pipeline.modelling.material import load_material
from skuflow.pipeline.plan import Plan
from skuflow.pipeline.running.once import run_dags
from skuflow.pipeline.stores import open_registry
from skuflow.pipeline.workspace import Workspace
from skuflow.tasks.plots import new_figure, speed_axis
from skuflow.tasks.speed import rows_a_second
from skuflow.training.journal import Journal

SETS = {
    "category": "category_supermarket",
    "entities": "ner_taobao",
    "short_title": "short_title",
    "phrases": "phrases",
}
EXTRAS = {
    "corpus": "unlabelled/titles.csv",
    "queries": "phrases/queries.txt",
    "brands": "lexicons/brands.txt",
    "products": "lexicons/products.txt",
}


def line(*cells) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def timed(action, *arguments) -> float:
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def skuflow(folder: Path, *arguments) -> tuple[float, float]:
    """The command's seconds, and the peak memory of all its processes in GB."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [Path(sys.executable).parent / "skuflow", *map(str, arguments)], cwd=folder, stdout=subprocess.DEVNULL
    )
    while True:
        try:
            if process.wait(0.25):
                sys.exit(f"skuflow {arguments[0]} failed")
            return time.perf_counter() - start, peak / 1e9
        except (psutil.TimeoutExpired, subprocess.TimeoutExpired):
            try:
                peak = max(peak, sum(one.memory_info().rss for one in [process, *process.children(recursive=True)]))
            except psutil.NoSuchProcess:
                continue


def steps(workspace: Workspace) -> str:
    """The seconds of each step of the last `score` run, as Airflow recorded them."""
    query = """select task_id, sum(duration) from task_instance
        where run_id = (select run_id from dag_run where dag_id = 'score' order by id desc limit 1) and dag_id = 'score'
        group by task_id order by min(start_date)"""
    with closing(sqlite3.connect(workspace.state / "airflow" / "airflow.db")) as database:
        return ", ".join(f"{name} {seconds:.1f}" for name, seconds in database.execute(query))


def train(data: Path, root: Path) -> None:
    skuflow(root.parent, "init", root)
    for task, name in SETS.items():
        for split in ("train", "dev", "test"):
            skuflow(root, "add", task, next((data / name).glob(f"{split}.*")), "--split", split)
    for kind, name in EXTRAS.items():
        skuflow(root, "add", kind, data / name)
    print(f"First run: {skuflow(root, 'run')[0] / 60:.1f} min. Second run: {skuflow(root, 'run')[0]:.0f} s.\n")


def titles(data: Path, count: int) -> pl.DataFrame:
    """Distinct titles of the usual length, each the first half of one real title and the second half of another."""
    real = pl.read_csv(data / EXTRAS["corpus"]).filter(pl.col("title").str.len_chars() >= 12)
    half = pl.col("title").str.len_chars() // 2
    heads, tails = real.select(head=pl.col("title").str.head(half), tail=pl.col("title").str.slice(half))
    picks = np.random.default_rng(0).integers(real.height, size=(2, int(count * 1.1) + 10))
    made = (heads.gather(picks[0]) + tails.gather(picks[1])).unique(maintain_order=True).head(count)
    return made.to_frame("title").with_columns(item_id=pl.int_range(10**11, 10**11 + count))


def plot(points: dict[str, dict[str, tuple[float, float]]], picture: Path) -> None:
    """`points` has each task's models, the champion first, with their speed and quality."""
    figure, axes = new_figure("Test quality against speed: the stars are skuflow's champions", (7.5, 4.4))
    for colour, (task, models) in enumerate(points.items()):
        (_, champion), *peers = models.items()
        axes.scatter(*champion, color=f"C{colour}", marker="*", s=170, label=task)
        for name, point in peers:
            axes.scatter(*point, color=f"C{colour}", s=35)
            axes.annotate(name, point, (7, 0), textcoords="offset points", va="center", size=8)
    speed_axis(axes)
    axes.set_ylabel("%")
    axes.margins(0.12)
    figure.legend(loc="outside lower center", ncols=4, frameon=False, fontsize=8)
    figure.savefig(picture)


def quality(workspace: Workspace, sample: pl.DataFrame, picture: Path) -> float:
    """Print each task's champion beside its peers, plot them, and give the classic stack's seconds a title."""
    registry, stack, points = open_registry(workspace), 0.0, {}
    line("Task", "Model", "Test", "Rows a second, one core")
    line(*["---"] * 4)
    for task in workspace.params.ordered_tasks():
        kinds = [kind for kind in Plan.load(workspace).prepare if kind in (task.name, *EXTRAS)]
        material, test = load_material(workspace, task, kinds)
        run = registry.run_of(registry.aliased(task.name))
        models = {f"skuflow `{run.data.tags['model']}`": load_bundle(registry.bundle(run))}
        models |= {name: peer(material.train) for name, peer in PEERS.get(task.name, {}).items()}
        if task.name not in PEERS:
            models["ClassPhrase"] = workspace.params.candidate(task.name, "classphrase").fit(material, Journal())
        rows = (sample if task.scores_titles else test).select(task.inputs)
        for place, (name, model) in enumerate(models.items()):
            metrics, speed = task.evaluation(model, test, material).metrics, rows_a_second(model, rows, 4)
            shown = [key for key in ("rouge1/given", "rouge1/title_only") if key in metrics] or [task.metric]
            line(task.name, name, ", ".join(f"{key} {metrics[key] * 100:.1f}" for key in shown), f"{speed:,.0f}")
            stack += 1 / speed if place == 1 and task.scores_titles else 0
            points.setdefault(f"{task.name} ({task.metric})", {})[name] = speed, metrics[task.metric] * 100
    plot(points, picture)
    return stack


def interfaces(workspace: Workspace, rows: pl.DataFrame, stack: float, dag: bool) -> None:
    root, cores, size = workspace.root, len(os.sched_getaffinity(0)), f"{rows.height:,} titles"
    large, small, out = (root.parent / name for name in ("large.csv", "small.csv", "out.parquet"))
    rows.write_csv(large)
    rows.head(10).write_csv(small)
    print()
    line("Interface", "Input", "Time")
    line(*["---"] * 3)
    line("`skuflow --help`", "", f"{min(skuflow(root, '--help')[0] for _ in range(3)):.2f} s")
    line("`skuflow score`", "10 titles", f"{skuflow(root, 'score', small, '-o', out)[0]:.1f} s")
    seconds, memory = skuflow(root, "score", large, "-o", out)
    classic = stack * rows.height / cores
    line(
        "`skuflow score`", size, f"{seconds:.0f} s in {memory:.2f} GB: {classic / seconds:.1f} times the classic stack"
    )
    line(f"The classic stack, credited with {cores} cores", size, f"{classic:.0f} s")
    for task in PEERS:
        model, frame = (
            mlflow.pyfunc.load_model(f"models:/skuflow_{task}@champion"),
            rows.select("title").head(20_000).to_pandas(),
        )
        one = statistics.median(timed(model.predict, frame[at : at + 1]) for at in range(300))
        line(f"Loaded `{task}`", "1 title; 20,000", f"{one * 1000:.1f} ms; {timed(model.predict, frame):.2f} s")
    if dag:
        changed = pl.when(pl.col("item_id") % 100 == 0).then(pl.col("title") + "新款").otherwise("title")
        passes = {"10 titles": rows.head(10), size: rows, f"{size}, 1% changed": rows.with_columns(title=changed)}
        for name, catalog in passes.items():
            catalog.write_csv(large)
            skuflow(root, "add", "catalog", large)
            run_dags(workspace, ["ingest"])
            line("The `score` DAG", name, f"{timed(run_dags, workspace, ['score']):.0f} s: {steps(workspace)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--rows", type=int, default=1_000_000)
    arguments = parser.parse_args()
    data, root = arguments.data.resolve(), arguments.work.resolve() / "workspace"
    root.parent.mkdir(parents=True, exist_ok=True)
    if not root.exists():
        train(data, root)
    workspace, rows = Workspace(root), titles(data, arguments.rows)
    print(f"Titles average {rows['title'].str.len_chars().mean():.0f} characters.\n")
    sample = rows.head(20_000).with_columns(brand=pl.lit(None, pl.String), commodity=pl.lit(None, pl.String))
    stack = quality(workspace, sample, root.parent / "quality-speed.png")
    # A catalogue that has been scored once would be carried over, not scored.
    interfaces(workspace, rows, stack, dag=not workspace.scores.joinpath("latest", "catalog.parquet").exists())


if __name__ == "__main__":
    main()
