from datetime import datetime

import polars as pl
import pytest

import emojigraph as eg


def parsed(name, cells, role):
    return eg.read(pl.DataFrame({"text": "a post", name: cells}))[role].to_list()


@pytest.mark.parametrize(
    ("record", "roles"),
    [
        ({"content_id": "a1", "DESC": "hi", "dislike_count": 1, "likeNum": 2}, {"text": "DESC", "likes": "likeNum"}),
        (
            {"笔记标题": "a", "笔记内容": "b", "收藏数": "1", "评论": "2"},
            {"text": "笔记内容", "title": "笔记标题", "collects": "收藏数", "comments": "评论"},
        ),
        ({"评论": "好看", "Like Count": 1}, {"text": "评论", "likes": "Like Count"}),
        (
            {"text": "a", "reply": 4, "Likes (total)": 1},
            {"text": "text", "comments": "reply", "likes": "Likes (total)"},
        ),
        ({"Post": "what a lovely day", "Content": "Photo"}, {"text": "Post"}),
        ({"text": "a", "Time": "10:30", "Date": "2024-01-31"}, {"text": "text", "time": "Date"}),
        ({"title": "only a title", "url": "https://example.com"}, {"text": "title"}),
        (
            {
                "quoted": {"full_text": "b", "likes": 9},
                "message": "a",
                "user": {"id": 1, "description": "c"},
                "favorite_count": 1,
            },
            {"text": "message", "likes": "favorite_count", "author": "user.id"},
        ),
    ],
)
def test_columns_get_their_roles(record, roles):
    assert eg.inspect(pl.DataFrame([record]))["columns"] == roles


def test_a_chosen_text_column_loses_no_other():
    frame = eg.read(pl.DataFrame({"text": ["a"], "other": ["b"]}), text="Other")
    assert frame.to_dicts() == [{"text": "b", "text_original": "a", "other": "b"}]


COUNTS = {
    "4.5万": 45_000,
    "1千+": 1000,
    "10+": 10,
    "10万+": 100_000,
    "1.2K": 1200,
    "1,2k": 1200,
    "3.4M": 3_400_000,
    "1.1w": 11_000,
    "1,234": 1234,
    "1 234": 1234,
    "赞[74065]": 74_065,
    "１２": 12,
    "赞": 0,
    "12.0": 12,
    "1e3": 1000,
    "7 likes": 7,
    "2亿": 200_000_000,
    "0": 0,
    "": None,
    " ": None,
    "n/a": None,
    "NaN": None,
    "inf": None,
    "1.2.3": None,
}


def test_counts_are_read_as_platforms_print_them():
    assert parsed("likes", list(COUNTS), "likes") == list(COUNTS.values())
    assert parsed("likes", ["1.234", "2.500", "12.0", "1,5K", "-1"], "likes") == [1234, 2500, 12, 1500, None]
    assert parsed("likes", ["1.234", "87", "1.200.000"], "likes") == [1234, 87, 1_200_000]


def test_a_cell_that_is_no_count_is_named():
    [note] = eg.inspect(pl.DataFrame({"text": "a", "likes": ["1", "about five", ""]}))["notes"]
    assert "row 2" in note and "about five" in note


@pytest.mark.parametrize(
    "cell",
    [
        *["2024-01-31T08:05:00Z", "2024-01-31T08:05:00+08:00", "2024-01-31 08:05:00.000-0500", "2024/1/31 8:05"],
        *[
            "2024年1月31日 08:05",
            "31/01/2024 08:05",
            "1/31/2024 8:05 AM",
            "31 Jan 2024 08:05",
            "Wed Jan 31 08:05:00 +0000 2024",
        ],
        *["202401310805", "1/31/24 8:05 AM", 1706688300, "1706688300000", 45322.336805556],
    ],
)
def test_times(cell):
    assert parsed("created_at", [cell], "time") == [datetime(2024, 1, 31, 8, 5)]


def test_an_ambiguous_date_is_not_guessed():
    found = eg.inspect(pl.DataFrame({"text": "a", "date": ["01/02/2024", "03/04/2024"]}))
    assert found["preview"][0]["time"] is None and "day or its month first" in found["notes"][0]


def test_a_second_likely_text_column_gets_a_note():
    posts = pl.DataFrame({"tweet": ["so good today 😂"], "comment": ["the annotator was not sure"]})
    [rival] = eg.inspect(posts)["notes"]
    assert 'from "tweet"' in rival and '"comment"' in rival


@pytest.mark.parametrize(
    ("cell", "count"),
    [
        ("5 8", None),
        ("3'1", None),
        ("120²", None),
        ("8亿%", None),
        ("1.2,5", None),
        ("12 345", 12_345),
        ("1.234,0", 1234),
    ],
)
def test_digits_that_are_no_one_number_are_not_run_together(cell, count):
    assert eg.read([{"text": "a day", "likes": value} for value in (cell, "7")])["likes"].to_list() == [count, 7]
