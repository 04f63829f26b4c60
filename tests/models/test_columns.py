import random

import polars as pl
import pytest
from samples import FAST, noise

import emojigraph as eg


@pytest.fixture(scope="module")
def posts():
    chance = random.Random(0)
    fans = [round(10 ** chance.uniform(1, 6)) for _ in range(400)]
    hours = [chance.choice([3, 15]) for _ in fans]
    columns = {"粉丝数": fans, "created_at": [f"2024-03-{1 + i % 28:02} {hour}:00" for i, hour in enumerate(hours)]}
    targets = {
        "likes": [n // 10 for n in fans],
        "shift": [f"at {hour}" for hour in hours],
        "kind": [f"k{h}" for h in hours],
    }
    return pl.DataFrame({"text": noise(400), **columns, **targets})


@pytest.mark.parametrize(("target", "column"), [("likes", "粉丝数"), ("shift", "time"), ("shift", "kind")])
def test_a_number_a_time_or_a_category_counts_under_with(posts, target, column):
    assert eg.train(posts, target, with_columns=column, **FAST).held_out["accuracy"] > 0.8


def test_new_posts_need_the_columns_by_role_and_may_leave_them_blank(posts, tmp_path):
    eg.train(posts, "likes", with_columns="粉丝数,time", **FAST, output=tmp_path / "model")
    model = eg.load(tmp_path / "model")
    drafts = pl.DataFrame({"text": "hello", "followers": ["12", "9亿", None], "time": None})
    assert [result.label for result in model.predict(drafts)][:2] == ["low", "high"]
    with pytest.raises(eg.InputError, match='--with "followers"'):
        model.predict("hello")


@pytest.mark.parametrize(
    ("column", "message"), [("likes", "the target"), ("text", "text or lists"), ("fan", "no column")]
)
def test_a_column_that_cannot_be_a_feature_is_refused(posts, column, message):
    with pytest.raises(eg.InputError, match=message):
        eg.train(posts, "likes", with_columns=column)
