import json
import random
from datetime import datetime, timedelta

import polars as pl
import pytest
from samples import FAST, coin, noise

import emojigraph as eg


def times(cells, **options):
    return [
        time and time.isoformat(" ", "minutes")
        for time in eg.read([{"text": "a", "date": c} for c in cells], **options)["time"]
    ]


@pytest.mark.parametrize(
    ("cell", "time"),
    [
        ("14-Mar-24", "2024-03-14 00:00"),
        ("24-3-14", "2024-03-14 00:00"),
        ("12/31/99", "1999-12-31 00:00"),
        ("2024/3/14 下午3:20", "2024-03-14 15:20"),
        ("2024年3月14日 上午12:05", "2024-03-14 00:05"),
        ("2024年3月14日星期四 15时20分", "2024-03-14 15:20"),
        ("March 14th, 2024 at 3:20 PM", "2024-03-14 15:20"),
        ("3:20 PM · Mar 14, 2024", "2024-03-14 15:20"),
        ('"2024-03-14T15:20:00Z"', "2024-03-14 15:20"),
        ("Thu Mar 14 2024 15:20:00 GMT+0800 (China Standard Time)", "2024-03-14 15:20"),
        ("1970-01-01T08:00:00+08:00", None),
        ("Mon Apr 06 22:19:45 PDT 2009", "2009-04-06 22:19"),
        ("Mar 14, 2024 · 3:20 PM UTC", "2024-03-14 15:20"),
        (0, None),
        ("24/03/14", None),
        ("2024-13-45", None),
    ],
)
def test_a_time_is_read_or_left_blank(cell, time):
    assert times([cell]) == [time]


def test_a_short_year_that_could_be_the_day_is_named_as_the_cause():
    assert "year first or last" in eg.inspect([{"text": "a", "date": "24/03/14"}])["notes"][0]


@pytest.mark.parametrize(
    "pattern", ["%y/%m/%d %H:%M", "%d/%m/%y %H:%M", "%m/%d/%y %I:%M %p", "%d.%m.%Y %H.%M", "%d-%b-%y %H:%M"]
)
def test_a_month_of_posts_shows_the_order_of_its_dates(pattern):
    chance = random.Random(0)
    moments = [datetime(2021, 3, 10) + timedelta(minutes=chance.randrange(20_000)) for _ in range(50)]
    assert times([moment.strftime(pattern) for moment in moments]) == [m.isoformat(" ", "minutes") for m in moments]


def test_a_time_keeps_its_own_day_unless_a_zone_is_named(run, tmp_path):
    cells = ["2024-03-14T23:30:00-05:00", "2024-03-14 23:30", "1710459000"]
    assert times(cells) == ["2024-03-14 23:30"] * 3
    assert times(cells, timezone="asia/tokyo") == ["2024-03-15 13:30", "2024-03-14 23:30", "2024-03-15 08:30"]
    pl.DataFrame({"text": "good", "date": cells}).write_csv(path := tmp_path / "posts.csv")
    assert (
        json.loads(run("inspect", path, "--json", "--timezone", "UTC").out)["preview"][0]["time"]
        == "2024-03-15T04:30:00"
    )
    assert "2024-03-15" in eg.report(path, timezone="Asia/Tokyo") and "2024-03-15" not in eg.report(path)
    assert "Asia/Shanghai" in run("inspect", path, "--timezone", "Shanghai").err


@pytest.mark.parametrize("zone", ["UTC+8", "+08:00", "Asia/Shanghai"])
def test_a_zone_may_be_an_offset_or_an_abbreviation(zone):
    cells = ["2024-03-14 23:20 EST", "2024-03-14 23:20 PDT", "2024-03-14 23:20 GMT+1", "2024-03-14 23:20 CST"]
    assert times(cells, timezone=zone) == [
        "2024-03-15 12:20",
        "2024-03-15 14:20",
        "2024-03-15 06:20",
        "2024-03-14 23:20",
    ]


def test_days_are_not_taken_for_years():
    assert times(["14-3-24", "15-3-24", "16-11-24", "25-12-24"]) == [None] * 4


def test_a_model_counts_hours_in_the_zone_that_it_was_trained_in(tmp_path):
    posts = pl.DataFrame(
        {"text": noise(48), "y": coin(48), "time": [f"2024-03-14T{i % 24:02}:00:00Z" for i in range(48)]}
    )
    eg.train(posts, "y", with_columns="time", timezone="Asia/Tokyo", **FAST, output=tmp_path)
    moments = ["2024-03-14T01:00:00Z", "2024-03-14 10:00", "2024-03-14 01:00"]
    utc, local, other = eg.load(tmp_path).predict([{"text": "hello", "time": time} for time in moments])
    assert utc == local != other
