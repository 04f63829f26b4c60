"""The page on posts with no labels, read in a browser. Each figure is set against its own computation."""

import re
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from samples import comments, noise

import emojigraph as eg
from emojigraph.reports import judging

STRAYS = [datetime(1999, 1, 1), datetime(2009, 5, 5), datetime(2031, 1, 1)]
POLARITY = pl.col("label").replace_strict({"negative": -1, "neutral": 0, "positive": 1})


@pytest.fixture(scope="module")
def posts():
    posts = comments()
    posts = posts.with_columns(posts["created_at"].scatter([0, 1, 2], STRAYS))
    labels = eg.load("sentiment").predict_frame(posts["text"])["label"]
    return posts.with_columns(labels, eg.themes(posts)["theme"]).with_columns(polarity=POLARITY)


@pytest.fixture(scope="module")
def page(browser, posts):
    page = browser.new_page()
    page.set_content(eg.report(posts.drop("label", "theme", "polarity"), by="brand"))
    return page


def lines(page, section):
    """Each line's size and net sentiment, by its name."""
    script = """lines => lines.map(line => ['.name', '.size', '.net'].map(part =>
        (line.querySelector(`${part} bdi`) ?? line.querySelector(part))?.innerText))"""
    return {name: tuple(rest) for name, *rest in page.locator(f"#{section} summary.line").evaluate_all(script)}


def figures(rows, size=None):
    net = f"{100 * rows['polarity'].mean():+.0f}".replace("-", "−").replace("+0", "0") if len(rows) >= 5 else "–"
    return size or str(len(rows)), net


def words(html):
    return " ".join(re.sub(r"<style>.*?</style>|<[^>]+>", " ", html, flags=re.S).split())


def test_themes_are_the_subjects_and_are_named_after_them(posts):
    themed = posts.drop_nulls("theme")
    assert (
        len(themed) > 0.9 * len(posts)
        and themed.group_by("theme").agg(pl.col("subject").n_unique())["subject"].max() == 1
    )
    for (subject,), rows in themed.group_by("subject"):
        names = " ".join(rows["theme"].unique())
        assert re.search({"bill": "bill|charged", "internet": "internet|wifi", "pizza": "pizza"}[subject], names)


def test_the_command_gives_each_rows_theme_and_what_fits_none_stays_apart(run, posts, tmp_path):
    odd = ["", "😍", "https://example.org/a", "Mount Everest was first climbed in 1953"]
    pl.DataFrame({"text": [*posts["text"], *odd], "id": range(244)}).write_csv(tmp_path / "posts.csv")
    found = pl.read_ndjson(run("themes", tmp_path / "posts.csv", "--count", 3).out.encode())
    assert found["row"].to_list() == list(range(1, 245)) and found["theme"][240:].null_count() == 4
    assert posts.select("subject", found["theme"][:240]).drop_nulls().n_unique() == 3
    assert run("themes", tmp_path / "posts.csv", "--count", 3, "-o", tmp_path / "themes.xlsx").status == 0
    assert pl.read_excel(tmp_path / "themes.xlsx")["theme"].equals(found["theme"])


def test_each_line_has_the_count_and_the_net_sentiment_of_its_posts(page, posts):
    assert lines(page, "mood")["All posts"] == figures(posts)
    themes = posts.with_columns(pl.col("theme").fill_null("No theme")).group_by("theme")
    shares = {name: figures(rows, f"{len(rows) / 240:.0%}" if len(rows) > 1 else "<1%") for (name,), rows in themes}
    assert lines(page, "themes") == shares
    assert lines(page, "emojis") == {e: figures(posts.filter(pl.col("text").str.contains(e))) for e in "😍😡"}
    assert lines(page, "hashtags") == {"#lunch": figures(posts.filter(pl.col("text").str.contains("#")))}
    brands = {"Slice": posts.filter(brand="Slice"), "Wire": posts.filter(pl.col("brand") != "Slice")}
    assert lines(page, "groups") == {name: figures(rows) for name, rows in brands.items()}
    authors = lines(page, "authors")
    assert len(authors) == 15 and authors == {name: figures(posts.filter(nickname=name)) for name in authors}
    assert f"240 posts by {posts['user_id'].n_unique()} authors" in page.inner_text("body")


def test_the_findings_say_what_changed_when_and_for_whom(page, posts):
    dated, findings = posts[3:], page.inner_text("#findings")
    before, after = (figures(dated.filter((pl.col("created_at").dt.day() > 20) == late))[1] for late in (False, True))
    assert f"The mood is worse from 2024-03-21 on: net sentiment went from {before} to {after}." in findings
    assert re.search("Praise goes to “[^”]*pizza", findings) and "is more talked of from 2024-03-21" in findings
    assert "Slice is more positive than the rest" in findings


def test_shuffled_dates_and_groups_show_no_difference(posts):
    told = words(eg.report(comments().with_columns(pl.col("created_at").shuffle(0)), by="coin"))
    assert "no measurable shift in mood" in told and "“coin”, there is no measurable difference" in told
    assert "more talked of" not in told and " since 2024" not in told


def test_the_time_axis_keeps_gaps_and_leaves_out_stray_dates(page, posts):
    days = posts[3:]["created_at"].dt.day().to_numpy()
    titles = page.locator("#time label").evaluate_all("labels => labels.map(label => label.title)")
    assert [title.partition(" post")[0] for title in titles] == [
        f"2024-03-{d:02}: {(days == d).sum()}" for d in range(1, 31)
    ]
    assert "3 posts dated far from the rest" in page.inner_text("#time")
    heights = page.locator("#time .volume").evaluate_all("all => all.map(one => one.firstChild?.offsetHeight ?? 0)")
    np.testing.assert_allclose(
        np.array(heights) / max(heights), np.bincount(days)[1:] / np.bincount(days).max(), atol=0.02
    )


def test_choosing_a_line_or_a_period_shows_its_own_posts(page, posts):
    theme, author = next(iter(lines(page, "themes"))), next(iter(lines(page, "authors")))
    for section, control, own in (
        ("themes", "summary", posts.filter(theme=theme)),
        ("emojis", "summary:has-text('😡')", posts.filter(pl.col("text").str.contains("😡"))),
        ("authors", "summary", posts.filter(nickname=author)),
        ("groups", "summary:has-text('Slice')", posts.filter(brand="Slice")),
        ("time", "label:has(#period-25)", posts.filter(pl.col("created_at").dt.day() == 25)),
    ):
        quotes = page.locator(f"#{section} blockquote > bdi:visible")
        assert not quotes.count()
        page.locator(f"#{section} {control}").first.click()
        assert quotes.count() and set(quotes.all_inner_texts()) <= set(own["text"])
    assert "quotes posts" in page.inner_text("body") and not page.locator("script, link, img, bdi *").count()


def test_an_emojis_company_has_no_function_words():
    posts = [text + " 🍕 de 了 pizza http://a.bc için" * (i % 4 == 0) for i, text in enumerate(noise(120, length=12))]
    assert re.findall("Company: (.*?)<", eg.report(posts)) == ["pizza."]


def test_the_interval_allows_for_copies_and_for_authors():
    def interval(texts, **columns):
        found = re.search(
            r"All posts \d+ (\S+) (\S+) to (\S+)", words(eg.report(pl.DataFrame({"text": texts, **columns})))
        )
        return tuple(int(figure.replace("−", "-")) for figure in found.groups())

    texts = [f"{name} {'love it 😍' if i < 30 else 'hate it 😡'}" for i, name in enumerate(noise(40, length=3))]
    # With a made-up post of each kind, the variance is 1 - (20 / 42) ** 2 = 0.773, over 40 posts.
    assert interval(texts) == interval(texts * 5) == (50, 23, 77)
    # Of eight authors of five posts, leaving out one moves the mean by 2.5 / 35 or by 7.5 / 35.
    assert interval(texts, author=[f"a{i // 5}" for i in range(40)]) == (50, -19, 100)


def test_repeats_are_counted_and_said():
    told = words(eg.report(["I hate this bus", "what a lovely day", *(f"@u{i} I love FreeCoins!" for i in range(8))]))
    assert "7 posts (70%) repeat an earlier one" in told and "counted once, net sentiment is +33, against +80" in told


def test_one_authors_flood_counts_once(posts):
    spam = comments().filter(subject="bill").head(1).with_columns(text=pl.lit("Win a prize, so lovely 🎉"), user_id=1)
    told = words(eg.report(pl.concat([comments(), *[spam] * 60], how="vertical_relaxed"), by="brand"))
    assert "300 posts by" in told and "the 241 posts judged" in told and "59 posts are copies" in told
    assert "Slice is more positive than the rest" in told and "The mood is worse from 2024-03-21" in told


def test_files_go_by_their_names_and_a_change_between_them_is_called_so(tmp_path):
    for name, rows in comments().group_by(pl.col("created_at").dt.day() > 20):
        rows.write_csv(tmp_path / f"{name[0]}.csv")
    page = eg.report(sorted(tmp_path.glob("*.csv")), by="source_file")
    assert "False.csv is more positive" in page and "from different files" in page and str(tmp_path) not in page


def test_a_large_file_has_exact_counts_and_a_stated_sample(posts, monkeypatch):
    monkeypatch.setattr(judging, "_LEAST_SAMPLE", 100)
    told = words(eg.report(comments()))
    assert "240 posts by" in told and "a sample of 100 posts" in told and "the 100 posts judged" in told
    assert f"#lunch {posts['text'].str.contains('#').sum()} " in told


@pytest.mark.parametrize(("step", "name"), [(timedelta(seconds=20), "one minute"), (timedelta(days=30), "one month")])
def test_the_step_suits_the_span(step, name):
    times = [datetime(2020, 1, 1, 9) + i * step for i in range(40)]
    assert f"Each column is {name}" in eg.report(pl.DataFrame({"text": ["nice"] * 40, "time": times}))


@pytest.mark.parametrize("texts", [["just words", ""], ["https://example.org"], ["😍"] * 12])
def test_bare_posts_get_a_plain_page(texts):
    assert all(told in eg.report(texts) for told in ("no dates", "no authors", "too few, or too unlike"))
    assert eg.themes(texts)["theme"].null_count() == len(texts)


@pytest.mark.parametrize(("by", "told"), [("brnd", "Try --by brand"), ("text", "holds text"), ("blank", "is empty")])
def test_a_column_that_makes_no_groups_is_refused(by, told):
    with pytest.raises(eg.InputError, match=told):
        eg.report(pl.DataFrame({"text": ["a"], "brand": ["b"], "blank": [" "]}), by=by)


def test_a_group_has_its_share_and_any_change_in_it(posts):
    page = eg.report(posts, by="subject")
    groups = page[page.index('id="groups"') : page.index('id="emojis"')]
    assert f"{(posts['subject'] == 'internet').mean():.0%} of the posts" in groups and "share up from 0%" in groups
