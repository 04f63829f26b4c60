import random
import re
from datetime import date, timedelta

import polars as pl
import pytest
from samples import FAST, coin, comments, noise, topical

import emojigraph as eg


def report(texts, labels, **columns):
    return eg.train(pl.DataFrame({"text": texts, "label": labels, **columns}), "label", **FAST).report


def rows_for(page, emoji):
    rows = (row for row in re.findall(r"<tr>.*?</tr>", page, re.S) if f">{emoji}<" in row)
    return [re.findall(r"<td[^>]*>(.*?)</td>", row) for row in rows]


def test_the_report_has_every_part_and_needs_no_network(model):
    for part in (
        "480 rows",
        "Majority guess",
        "emojis removed",
        "95% interval",
        "Confusion matrix",
        "association",
        "<text",
        "<polyline",
    ):
        assert part in model.report
    assert f"{model.held_out['weighted_f1']:.3f}" in model.report
    assert not re.search(r"https?:|<script|<link|src=", model.report)


def test_emojis_that_carry_the_label_are_credited_and_counted():
    labels = coin(300)
    page = report(
        [f"{text} {'😀' if side == 'heads' else '😡'}" for text, side in zip(noise(300), labels, strict=True)], labels
    )
    assert "Emojis raised the score" in page
    [cells] = rows_for(page, "😀")
    assert cells[1:4] == [str(labels.count("heads"))] * 2 + ["+100.0"] and cells[-1] == "clear"


def test_emojis_that_mean_nothing_make_no_measurable_difference():
    chance, labels = random.Random(0), coin(500)
    texts = [f"{text} {side} {chance.choice('😀😡🍕🐶🚗🎸')}" for text, side in zip(noise(500), labels, strict=True)]
    page = report(texts, labels)
    assert "Emojis made no measurable difference" in page
    assert ">clear<" not in page


def test_an_emoji_that_only_marks_its_authors_is_not_credited():
    chance, authors = random.Random(0), [i % 20 for i in range(800)]
    labels = ["heads" if chance.random() < (0.9 if author < 6 else 0.2) else "tails" for author in authors]
    texts = [
        text + " 🦄" * (author < 6 and chance.random() < 0.7) for text, author in zip(noise(800), authors, strict=True)
    ]
    assert [cells[-1] for cells in rows_for(report(texts, labels), "🦄")] == ["clear"]
    [cells] = rows_for(report(texts, labels, author=authors), "🦄")
    assert (cells[3], cells[-1]) == ("6", "could be chance")


def test_a_file_with_no_emojis_says_so():
    assert "saw no emojis" in report(noise(60), coin(60))


def test_users_text_stays_text():
    page = report([f"{text} <:x:1> >_<" for text in noise(60)], ["<script>alert(1)</script>", "<b>b"] * 30)
    assert "<script>" not in page and "<b>b" not in page and "<:x" not in page
    assert "&lt;script&gt;" in page


def test_an_account_with_two_guest_posts_is_not_scored_on_those_alone():
    assert "On 30 posts" in report(noise(150), coin(150), author=["me"] * 148 + ["guest"] * 2)


def test_a_handful_of_held_out_posts_proves_nothing():
    labels = ["heads", "tails"] * 10
    page = report([f"{text} {'😀😡'[i % 2]}" for i, text in enumerate(noise(20))], labels)
    assert "Too few posts" in page and "1.000 to 1.000" not in page


def test_the_report_says_first_whether_the_model_is_any_use():
    def opening(page):
        return re.search(r'class="summary">\s*<p><b>(.*?)[:.]', page)[1]

    posts = topical(200)
    assert opening(report(posts["text"], posts["topic"])) == "This model is useful"
    assert opening(report(posts["text"], coin(200))) == "Do not rely on this model"


def drivers(page, band):
    table = page.partition(f'id="with-{band}"')[2].partition("</table>")[0]
    return {name: int(points) for name, points in re.findall(r"<bdi>(.*?)</bdi>.*?<b>(.*?)</b>", table, re.S)}


def test_popularity_is_set_against_themes_words_links_and_hours_within_an_author():
    chance, posts = random.Random(0), comments()
    has_link, is_evening = pl.int_range(240) % 4 == 0, pl.col("created_at").dt.hour() >= 20
    is_star = pl.col("user_id") % 8 == 0
    posts = posts.with_columns(
        text=pl.col("text") + pl.when(has_link).then(pl.lit(" https://a.bc")).otherwise(pl.lit("")),
        likes=pl.Series([chance.random() * 5 for _ in range(240)]).round() + 45 * (pl.col("subject") == "pizza"),
        has_link=has_link,
    ).with_columns(
        pl.col("likes") + 50 * is_evening + 40 * ~pl.col("has_link") + 30 * is_star,
        pl.when(is_star).then(pl.col("text") + " #star").otherwise("text").alias("text"),
    )
    model = eg.train(posts, "likes", **FAST)
    high, low = drivers(model.report, "high"), drivers(model.report, "low")
    assert "20:00 to 23:59" in high and "#star" not in high
    assert re.search(r">Theme</td><td[^>]*><bdi>[^<]*internet", model.report) and "bill" in low and "pizza" not in low
    rows = posts.group_by("user_id").agg(
        weight=pl.col("has_link").sum() * (~pl.col("has_link")).sum() / pl.len(),
        gap=(is_low := pl.col("likes") < model.target.cuts[0]).filter("has_link").mean()
        - is_low.filter(~pl.col("has_link")).mean(),
    )
    assert low["a link"] == pytest.approx(100 * (rows["weight"] * rows["gap"]).sum() / rows["weight"].sum(), abs=3)
    assert not any(text[14:] in model.report for text in posts["text"])
    shuffled = eg.train(posts.with_columns(pl.col("likes").shuffle(0)), "likes", **FAST).report
    assert not drivers(shuffled, "high") | drivers(shuffled, "low")


def test_an_accounts_growth_is_not_credited_to_what_it_wrote_at_the_time():
    chance, days = random.Random(0), range(400)
    marks = [" 🐣" * (chance.random() < (0.8 if day < 150 else 0.1)) + " 🔥" * (chance.random() < 0.3) for day in days]
    posts = pl.DataFrame(
        {
            "text": [text + mark for text, mark in zip(noise(400), marks, strict=True)],
            "likes": [chance.randrange(20) + 60 * (day >= 150) + 25 * ("🔥" in marks[day]) for day in days],
            "time": [date(2023, 1, 1) + timedelta(day) for day in days],
        }
    )
    page, undated = (eg.train(rows, "likes", **FAST).report for rows in (posts, posts.drop("time")))
    assert "🐣" in drivers(undated, "low") and "🐣" not in drivers(page, "low") and "🔥" in drivers(page, "high")
    assert "from about the same time" in page and "The median count went from" in page
    bands = pl.Series(
        [sum(count >= cut for cut in posts["likes"][:320].quantile([0.5, 0.8])) for count in posts["likes"][320:]]
    )
    commonest = int(re.search(r"their commonest answer gets (\d+)%", page)[1])
    assert commonest == pytest.approx(100 * bands.unique_counts().max() / 80, abs=5)
