import pytest

from skuflow.pipeline.params import load_params
from skuflow.pipeline.plan import Plan
from skuflow.tasks.task import get_task
from tests.helpers import REPOSITORY

UNLABELLED = ["corpus", "queries", "brands", "products"]


@pytest.mark.parametrize("task", ["entities", "short_title"])
def test_every_teacher_is_given_the_corpus_and_the_queries_to_label(task):
    plan = Plan(prepare=[task, *UNLABELLED])
    plan.update_task(get_task(task), load_params(REPOSITORY / "params.yaml").candidates(task, "full"), {})
    assert len(plan.teach) == 2
    for stage in plan.teach.values():
        assert {task, "corpus", "queries"} <= set(stage.kinds)
