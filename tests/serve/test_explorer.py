import shutil

import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright

import emojigraph as eg

BROWSER = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)

pytestmark = pytest.mark.skipif(not BROWSER, reason="needs Chromium on the PATH")
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.fixture
def page(browser, port):
    """At a phone's width. It must load nothing from elsewhere, raise no error and open no dialog."""
    page, faults, home = browser.new_page(viewport={"width": 360, "height": 700}), [], f"http://127.0.0.1:{port}/"
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on("request", lambda request: request.url.removeprefix("blob:").startswith(home) or faults.append(request.url))
    page.goto(home)
    expect(page.locator("#model")).to_have_value("model")
    page.select_option("#model", "sentiment")
    yield page
    assert not faults and page.evaluate("document.documentElement.scrollWidth") <= 360
    page.close()


def test_typing_changes_the_prediction_and_markup_stays_text(page):
    page.fill("#post", "happy birthday 🥳")
    expect(page.locator("#verdict b")).to_contain_text("positive")
    expect(page.locator("#suggestions")).to_contain_text("🎂")
    post = "<script>alert(1)</script><img/src=x/onerror=alert(2)>awful🤬"
    page.fill("#post", post)
    expect(page.locator("#verdict b")).to_contain_text("negative")
    assert "".join(page.locator("#tokens bdi").all_text_contents()) == post
    assert page.locator("main script, main img").count() == 0


def test_a_suggestion_and_the_map_work_by_keyboard(page):
    page.fill("#post", "happy birthday")
    suggested = eg.load("emoji").predict("happy birthday").categories
    expect(page.locator("#suggestions button")).to_have_text(suggested)
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#post")).to_have_value(f"happy birthday{suggested[0]}")
    page.fill("#search", "pizza")
    expect(page.locator("#map .found", has_text="🍕")).to_have_count(1)
    views = [page.get_attribute("#map", "viewBox")]
    for key in ("+", "ArrowLeft"):
        page.press("#map", key)
        views.append(page.get_attribute("#map", "viewBox"))
    assert len(set(views)) == 3


def test_an_export_is_downloaded_with_predictions(page):
    page.set_input_files(
        "#file", {"name": "<b>.csv", "mimeType": "text/csv", "buffer": "text\nlove it 😍\nawful 😡".encode()}
    )
    with page.expect_download() as download:
        page.click("#download a")
    assert pl.read_csv(download.value.path())["label"].to_list() == ["positive", "negative"]
    page.set_input_files("#file", {"name": "empty.csv", "mimeType": "text/csv", "buffer": b""})
    expect(page.locator("#download")).to_have_text("empty.csv is empty.")


def test_the_api_page_lists_the_routes(page):
    page.click("header a")
    expect(page.locator("h2", has_text="POST /v1/tokenize")).to_have_count(1)
