import polars as pl
import pytest
from playwright.sync_api import expect

import emojigraph as eg


@pytest.fixture
def page(browser, port):
    """At a phone's width. It must load nothing from elsewhere, raise no error and open no dialog."""
    page = browser.new_page(viewport={"width": 360, "height": 700}, has_touch=True)
    faults, home = [], f"http://127.0.0.1:{port}/"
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


def test_no_verdict_stands_beside_an_empty_draft_or_a_changed_one(page):
    expect(page.locator("#verdict b")).to_be_visible()
    held = []
    page.route("**/explain", lambda route: held.append(route), times=2)
    page.fill("#post", "I love it")
    assert page.inner_text("#verdict") == ""
    page.fill("#post", "I hate it")
    held.pop().continue_()
    while not held:
        page.wait_for_timeout(20)
    assert page.inner_text("#verdict") == ""
    held.pop().continue_()
    expect(page.locator("#verdict b")).to_contain_text("negative")
    page.fill("#post", "  ")
    page.wait_for_timeout(200)
    assert page.inner_text("#verdict") + page.inner_text("#suggestions") == ""


def test_a_suggestion_goes_in_at_the_caret_and_a_long_post_is_running_text(page):
    page.fill("#post", "cake today")
    page.evaluate("document.getElementById('post').setSelectionRange(4, 4)")
    emoji = page.inner_text("#suggestions button")
    page.click("#suggestions button")
    expect(page.locator("#post")).to_have_value(f"cake{emoji} today")
    page.select_option("#model", "sentiment-fast")
    page.fill("#post", post := " ".join(["What a day, and what a night!"] * 8))
    expect(page.locator("#tokens")).to_have_text(post, use_inner_text=True)


def test_a_popularity_model_reads_a_title_and_explains_towards_high(page):
    expect(page.locator("#about")).to_contain_text("Scored in English, Chinese")
    page.select_option("#model", "model")
    expect(page.locator("#title")).to_be_hidden()
    page.select_option("#model", "popular")
    expect(page.locator("#about")).to_contain_text('popularity by "likes": low, medium from 49, high from 79')
    expect(page.locator("#about")).to_contain_text("Do not rely on this model")
    page.fill("#title", "headline")
    page.select_option("#platform", "emoji-weibo")
    expect(page.locator("#tokens bdi").first).to_have_text("headline")
    expect(page.locator("#explained")).to_have_text(" towards high")
    expect(page.locator("#suggestions button").first).to_contain_text("[")


def test_the_map_matches_whole_words_and_any_skin_tone(page):
    for query, wanted, unwanted in (("happy", "😀", "😡"), ("👍🏽", "👍", "😊")):
        page.fill("#search", query)
        expect(page.locator("#map .found", has_text=wanted)).to_have_count(1)
        expect(page.locator("#map .found", has_text=unwanted)).to_have_count(0)


def test_on_the_map_a_drag_is_no_click_two_fingers_zoom_and_one_scrolls(page):
    page.click("#zoom-in")
    page.locator("#map").scroll_into_view_if_needed()
    box = page.locator("#map").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    nearest = """([x, y]) => [...document.querySelectorAll('#map text')].map((node) => node.getBoundingClientRect())
        .map((b) => [b.x + b.width / 2, b.y + b.height / 2])
        .sort((a, b) => Math.hypot(a[0] - x, a[1] - y) - Math.hypot(b[0] - x, b[1] - y))[0]"""
    at = page.evaluate(nearest, [x, y])
    page.mouse.move(*at)
    page.mouse.down()
    page.mouse.move(at[0] + 20, at[1], steps=4)
    page.mouse.up()
    assert page.input_value("#search") == ""

    def swipe(*fingers):
        session = page.context.new_cdp_session(page)
        for step in range(7):
            points = [{"x": x + dx * (1 + step), "y": y + dy * step, "id": i} for i, (dx, dy) in enumerate(fingers)]
            session.send(
                "Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": points}
            )
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        page.wait_for_timeout(100)
        return float(page.get_attribute("#map", "viewBox").split()[2]), page.evaluate("scrollY")

    width, top = swipe((0, 0))
    page.fill("#search", "")
    assert swipe((15, 0), (-15, 0))[0] < width / 2 and swipe((0, 25))[1] < top


def upload(name, text):
    return {"name": name, "mimeType": "text/csv", "buffer": text.encode()}


def test_several_exports_give_one_report_and_one_workbook(page):
    first = upload("<b>.csv", "text,likes,note\n@ann love it 😍,lots,so so\nnice,3,fine")
    page.set_input_files("#file", [first, upload("b.csv", "text,note\nawful 😡,great stuff")])
    expect(page.locator("#read")).to_contain_text("Read 3 rows of <b>.csv, b.csv: text from “text”, likes from")
    expect(page.locator("#read li")).to_contain_text('Could not read "likes"')
    expect(page.frame_locator("#report").locator("#findings")).to_contain_text("3 posts judged")
    assert page.frame_locator("#report").locator("#findings").evaluate("e => getComputedStyle(e).borderRadius") != "0px"

    def saved():
        with page.expect_download() as download:
            page.click("#download")
        assert download.value.suggested_filename == "posts-sentiment.xlsx"
        return pl.read_excel(download.value.path().read_bytes())

    assert saved().select("text", "label").rows()[::2] == [("@ann love it 😍", "positive"), ("awful 😡", "negative")]
    page.fill("#text-column", "note")
    assert saved()["label"][2] == "positive"
    page.fill("#text-column", "text")
    page.keyboard.press("Tab")
    expect(page.locator("#read")).to_contain_text("text from “text”")
    expect(page.locator("#by-column")).to_be_focused()
    page.select_option("#format", "csv")
    expect(page.locator("#csv-note")).to_be_visible()
    page.set_input_files("#file", upload("empty.csv", ""))
    expect(page.locator("#read")).to_have_text("empty.csv is empty.")
    expect(page.locator("#text-column")).to_have_value("")
    expect(page.locator("#report")).to_be_hidden()


def test_the_api_page_shows_answers_and_back_keeps_the_model(page):
    page.select_option("#model", "humour")
    page.click("header a")
    expect(page.locator("section", has_text="POST /v1/tokenize")).to_contain_text('"hashtags": [string, …]')
    page.go_back()
    expect(page.locator("#about")).to_contain_text("humorous or plain")
    expect(page.locator("#model")).to_have_value("humour")
