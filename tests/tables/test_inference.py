"""Files of no known tool, and the options that settle their columns."""

import json

import polars as pl
import pytest
from samples import FAST, coin, noise

import emojigraph as eg

POSTS = ["the glaze came out beautifully", "my parcel is still not here", "market opens at nine"]
DATES = ["2024-03-14 09:30", "2024-03-15 10:00", "2024-03-16 11:45"]
NAMES = ["wren", "oak", "pike"]


def roles(**columns):
    return eg.inspect(pl.DataFrame({"text": POSTS} | columns))["columns"]


@pytest.mark.parametrize(
    ("role", "name", "cells"),
    [
        ("likes", "n_of_likes", [1, 2, 3]),
        ("likes", "stats/Total Reactions", ["1.2K", "3", "0"]),
        ("likes", "笔记点赞总数", [1, 2, 3]),
        ("comments", "numberOfReplies", [1, 2, 3]),
        ("followers", "owner_info/n_followers", [1, 2, 3]),
        ("time", "published_on", [f'"{date}"' for date in DATES]),
        ("time", "stamp", DATES),
        ("author", "authorMeta/name", NAMES),
        ("author", "Posted By", NAMES),
    ],
)
def test_a_role_follows_from_a_names_words_and_its_values(role, name, cells):
    assert roles(**{name: cells}) == {"text": "text", role: name}


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("n_of_likes", NAMES),
        ("user_likes_total", [1, 2, 3]),
        ("comment_label", [0, 1, 2]),
        ("user_type", NAMES),
        ("author.createdAt", DATES),
        ("scraped_at", DATES),
        ("watch_time", [1_700_000_000] * 3),
        ("reply", ["False", "True", "False"]),
        ("post_title", ["A thread"] * 3),
    ],
)
def test_a_column_whose_name_or_values_speak_against_a_role_gets_none(name, cells):
    assert roles(**{name: cells}) == {"text": "text"}


def test_a_real_date_beats_a_relative_one_under_a_better_name():
    assert roles(time=["2 days ago"] * 3, time_iso=DATES)["time"] == "time_iso"


def test_a_roles_column_can_be_named_or_refused(run, tmp_path):
    frame = pl.DataFrame({"text": POSTS, "title": "I love it, wonderful 😍", "x": [5, 6, 7], "likes": 0})
    frame.write_csv(path := tmp_path / "posts.csv")
    found = json.loads(run("inspect", path, "--json", "--column", "likes=x", "--column", "title=").out)
    assert found["columns"] == {"text": "text", "likes": "x"} and found["source"] is None
    ready, lines = eg.load("sentiment"), run("predict", "sentiment", path, "--column", "title=").out.splitlines()
    labels = [result.label for result in ready.predict(POSTS)]
    assert [json.loads(line)["label"] for line in lines] == labels != ready.predict_frame(path)["label"].to_list()
    assert ready.predict_frame(eg.read(path, columns={"title": None}))["label"].to_list() == labels
    for wrong, hint in (("like=x", "Choose from"), ("likes=y", 'no likes column "y"'), ("likes", "needs a role and")):
        assert hint in run("inspect", path, "--column", wrong).err


def test_a_model_remembers_the_columns_that_were_named(tmp_path):
    posts = pl.DataFrame({"a": noise(40), "b": coin(40), "y": coin(40)})
    eg.train(posts, "y", columns={"text": "a", "title": "b"}, **FAST, output=tmp_path)
    assert eg.load(tmp_path).predict_frame(posts)["label"].equals(posts["y"], check_names=False)


def test_a_report_names_the_likely_columns_of_a_missing_role():
    page = eg.report(pl.DataFrame({"text": POSTS, "last_updated": DATES, "who": NAMES}))
    assert "in last_updated, add <code>--column time=" in page and "in who, add <code>--column author=" in page


@pytest.mark.parametrize(
    "lines",
    [
        ["太好吃了", "一般般吧还可以"],
        ["Great", "not what I ordered"],
        ["太好吃了,小鹿", "今天的面条实在是太咸了,阿木", "服务员的态度还算不错吧,河边"],
    ],
)
def test_a_file_with_no_header_keeps_a_short_first_post(lines, tmp_path):
    (tmp_path / "a.csv").write_text("\n".join(lines), "utf-8")
    assert eg.read(tmp_path / "a.csv")["text"].to_list() == [line.split(",")[0] for line in lines]


def test_a_first_row_that_the_user_names_is_the_header(tmp_path):
    (tmp_path / "a.csv").write_text("Grumble\nnot what I ordered\n", "utf-8")
    assert eg.read(tmp_path / "a.csv", text="Grumble")["text"].to_list() == ["not what I ordered"]


@pytest.mark.parametrize("units", [",-,", "(text),count,UTC", "文本,次,"])
def test_a_row_of_units_is_no_post(units, tmp_path):
    rows = [f"{post},{i},{date}" for i, (post, date) in enumerate(zip(POSTS, DATES, strict=True))]
    for name, more in (("plain.csv", []), ("units.csv", [units])):
        (tmp_path / name).write_text("\n".join(["text,likes,date", *more, *rows]), "utf-8")
    assert eg.read(tmp_path / "units.csv").equals(eg.read(tmp_path / "plain.csv"))


def test_a_quotations_apostrophe_stays_and_a_formula_guard_goes(tmp_path):
    (tmp_path / "a.csv").write_text("text\n'@user' is trending\n'@user's cat said 'hi'\n'=1+1\n", "utf-8")
    assert eg.read(tmp_path / "a.csv")["text"].to_list() == ["'@user' is trending", "@user's cat said 'hi'", "=1+1"]


def test_notes_on_several_files_name_each_rows_file(tmp_path, model):
    for name, labels in (("a.csv", ["neutral", None, "neutral"]), ("b.csv", [None, "neutral", "neutral"])):
        pl.DataFrame({"text": POSTS, "sentiment": labels}).write_csv(tmp_path / name)
    note = model.evaluate([tmp_path / "a.csv", tmp_path / "b.csv"]).notes[0]
    assert f"row 2 of {tmp_path / 'a.csv'} and row 1 of {tmp_path / 'b.csv'}" in note
