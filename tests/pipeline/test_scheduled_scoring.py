import getpass
import os
import subprocess

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from skuflow.pipeline.batch import publishing, shards
from skuflow.pipeline.ingestion.intake import version_datasets
from skuflow.pipeline.stores import open_registry
from skuflow.registry.decisions import decisions
from skuflow.scoring import snapshots
from tests.helpers import command, scores


def catalog(rows):
    return rows["dev"].select("title").with_row_index("item_id", 5000).with_columns(pl.format("SKU{}", "item_id"))


def test_only_changed_rows_are_scored_and_the_snapshot_is_whole(shop, rows):
    shop.configure(scoring__shard_rows=30, scoring__keep_snapshots=2)
    items = catalog(rows)
    shop.add("catalog", items, source="shop", snapshot=True)
    first = shop.score()
    assert (first.rows, first.rows_scored, len(first.workers)) == (100, 100, 4)
    assert shop.score() == first

    changed = pl.concat([items[5:], items[:2].with_columns(pl.col("title") + " 新款")])
    shop.add("catalog", changed, source="shop", snapshot=True)
    second = shop.score()
    assert (second.rows, second.rows_scored) == (97, 2)
    carried = scores(shop.root)
    (shop.workspace.scores / "latest").unlink()
    assert shop.score().rows_scored == 97
    assert_frame_equal(carried, scores(shop.root), check_row_order=False)

    shop.add("catalog", items[5:], source="shop", snapshot=True)
    last = shop.score()
    assert (last.rows, last.rows_scored) == (95, 0)
    assert len(list(shop.workspace.scores.glob("2*"))) == 2


def test_a_batch_keeps_to_one_version_though_the_champion_changes(better, rows):
    better.configure(scoring__shard_rows=50)
    better.add("catalog", catalog(rows))
    job = shards.plan_scoring(better.workspace)
    shards.score_shard(job, 0)
    better.gate()
    shards.score_shard(job, 1)
    publishing.publish(better.workspace, job)
    publishing.publish(better.workspace, job)
    assert scores(better.root)["category_version"].to_list() == ["1"] * 100
    assert better.score().rows_scored == 100
    assert scores(better.root)["category_version"].to_list() == ["2"] * 100


def test_a_full_disk_shows_nothing_half_written_and_the_retry_is_whole(shop, rows):
    folder = shop.workspace.scores
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=256k", "none", folder]
    if os.geteuid() or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root")
    try:
        shop.add("catalog", catalog(rows)[:50])
        first = shop.score()
        with pytest.raises(OSError, match="No space"):
            (folder / "ballast").write_bytes(bytes(300_000))
        shop.add("catalog", catalog(rows)[50:])
        job = shards.plan_scoring(shop.workspace)
        shards.score_shard(job, 0)
        with pytest.raises(OSError, match="No space"):
            publishing.publish(shop.workspace, job)
        assert snapshots.latest(folder) == first
        assert {path.name for path in folder.iterdir()} == {first.name, "latest", "ballast"}
        (folder / "ballast").unlink()
        publishing.publish(shop.workspace, job)
        assert sorted(scores(shop.root)["item_id"]) == catalog(rows)["item_id"].to_list()
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def test_the_review_file_comes_back_for_training_only(shop, rows):
    shop.add("catalog", rows["rest"].select("title"))
    shop.score()
    review = pl.read_csv(shop.workspace.scores / "latest" / "review_category.csv")
    assert review.height > 30
    assert review["category_score"].max() < 0.5
    shop.add("category", review.drop("category").join(rows["rest"], on="title"))
    shop.train()
    sizes = [
        pl.read_parquet(shop.workspace.prepared("category") / f"{s}.parquet").height for s in ("train", "dev", "test")
    ]
    assert sizes[0] > 60
    assert sizes[1:] == [100, 200]


def test_a_rollback_scores_again_and_the_team_hears_of_it_and_of_drift(better, webhook):
    books = [f"《天龙八部》金庸武侠小说全集第{number}册 广州出版社" for number in range(200)]
    better.add("catalog", pl.DataFrame({"title": books}))
    better.gate()
    assert [finding for finding in better.score().drift if finding.drifted]
    announced = version_datasets(better.workspace)["catalog"]

    command(better.root, "rollback", "category", "--why", "complaints")
    assert scores(better.root)["category_version"].to_list() == ["1"] * 200
    assert version_datasets(better.workspace)["catalog"] != announced  # So a live scheduler would score as well.
    promoted, drifted, rolled_back, *_ = (message["text"]["content"] for message in webhook)
    assert "Promoted linear as version 2" in promoted
    assert "drift against the training data in unknown characters" in drifted
    assert rolled_back.endswith("complaints")


def test_promoting_by_hand_records_who_and_why_and_scores_again(better, rows):
    better.add("catalog", catalog(rows))
    better.gate()
    better.score()
    command(better.root, "promote", "category", "1", "--why", "steadier on tea")
    assert scores(better.root)["category_version"].to_list() == ["1"] * 100
    decision = decisions(open_registry(better.workspace))[0]
    assert (decision.outcome, decision.version, decision.by) == ("promoted", "1", getpass.getuser())
    assert decision.sentence.endswith("steadier on tea")
