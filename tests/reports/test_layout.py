"""Every page fits a desktop, a phone and A4."""

import polars as pl
import pytest
from samples import FAST, comments, topical

import emojigraph as eg

OUTSIDE = """() => [...document.querySelectorAll('body *')]
    .filter(one => one.checkVisibility() && !one.closest('svg text')
    && one.getBoundingClientRect().right > innerWidth + 1).map(one => one.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def pages(model, tmp_path_factory):
    posts, folder = comments(99), tmp_path_factory.mktemp("study")
    liked = posts.with_columns(likes=pl.int_range(99) % 7 + 9 * (pl.col("subject") == "pizza"))
    options = {"runs": 1, "steps": 1, "recipe": "default", "labels": "20,all"}
    eg.study("ablation", topical(50), "topic", output=folder, **options)
    return {
        "report": eg.report(posts.with_columns(pl.col("nickname") + "x" * 80), by="brand"),
        "labels": model.report,
        "popularity": eg.train(liked, "likes", **FAST).report,
        "study": (folder / "report.html").read_text("utf-8"),
    }


@pytest.mark.parametrize(("width", "media"), [(1280, "screen"), (700, "screen"), (360, "screen"), (688, "print")])
def test_nothing_is_cut_off_and_dark_mode_is_for_screens(browser, pages, width, media):
    page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme="dark")
    page.emulate_media(media=media)
    for name, html in pages.items():
        page.set_content(html)
        page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
        assert not page.evaluate(OUTSIDE), name
        assert page.evaluate("[...document.querySelectorAll('b.net')].every(one => one.offsetHeight < 30)")
        paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert (paper == "rgb(255, 255, 255)") == (media == "print")
    assert page.locator("th:visible", has_text="Bootstrap p").count() == 2
    assert page.locator("th:visible", has_text="t-test p").count() == 2 * (width > 860 or media == "print")
