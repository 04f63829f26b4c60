import re

import polars as pl
from samples import noise

import emojigraph as eg


def cells(page, heading):
    section = page.split(f"<h2>{heading}")[1].split("<h2>")[0]
    return [" ".join(re.sub("<title>.*?</title>|<[^>]+>", " ", row).split()) for row in section.split("<tr>")[2:]]


def test_sentiment_is_told_by_date_author_and_hashtag_and_names_stay_text(run, tmp_path):
    happy = [i % 3 > 0 for i in range(90)]
    pl.DataFrame(
        {
            "text": [
                f"I love the {word} cake 😍 #party" if glad else f"I hate the {word} bus 😡 #commute"
                for word, glad in zip(noise(90, length=1), happy, strict=True)
            ],
            "author": ["ann" if glad else "<script>" for glad in happy],
            "date": ["2024-03-02" if glad else "2024-03-01" for glad in happy],
        }
    ).write_csv(tmp_path / "posts.csv")
    assert run("report", tmp_path / "posts.csv", "-o", tmp_path / "page.html").status == 0
    page = (tmp_path / "page.html").read_text("utf-8")
    for heading, names in (
        ("date", ["2024-03-02", "2024-03-01"]),
        ("author", ["ann", "&lt;script&gt;"]),
        ("hashtag", ["#party", "#commute"]),
    ):
        assert {tuple(row.split()[:3]) for row in cells(page, f"Sentiment by {heading}")} == {
            (names[0], "60", "+100"),
            (names[1], "30", "-100"),
        }
    company = cells(page, "The most used emojis")[1]
    assert company.startswith("😡 30 1") and "bus" in company and "the" not in company
    assert "<script" not in page and "http" not in page and str(tmp_path) not in page


def test_posts_with_nothing_but_text_get_a_plain_page():
    page = eg.report(["just words", ""])
    assert all(told in page for told in ("Of 1 post ", "no emojis", "no dates", "no authors", "no hashtags"))
