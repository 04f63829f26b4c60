"""Small files in the shapes that tools save, with model-written posts. Each folder's `expected.json` reads them."""

import json
from itertools import chain
from pathlib import Path

import pytest

import emojigraph as eg
from emojigraph.tables.sources.description import descriptions

EXPORTS = {
    listing.parent / name: expected
    for listing in sorted(Path(__file__).parent.glob("exports/*/expected.json"))
    for name, expected in json.loads(listing.read_bytes()).items()
}
each_export = pytest.mark.parametrize("path", EXPORTS, ids=lambda path: f"{path.parent.name}/{path.name}")


@each_export
def test_an_export_is_read_as_its_tool_means_it(path):
    expected, found, posts = EXPORTS[path], eg.inspect(path), eg.tokenize(path)
    assert found["rows"] == expected["rows"] and found["source"] == expected.get("source", found["source"])
    for role, value in expected["first"].items():
        assert found["preview"][0].get(role) in (value if isinstance(value, list) else [value]), role
    seen = {
        "texts": eg.read(path)["text"].to_list(),
        "emojis": list(chain(*posts.emojis)),
        "hashtags": list(chain(*posts.hashtags)),
        "first_emojis": posts.emojis[0],
    }
    assert seen == seen | {key: expected[key] for key in seen if key in expected}


@each_export
def test_an_export_gives_the_same_posts_when_it_is_streamed_or_passed_on_as_a_frame(path, run):
    texts = [post.text for post in eg.tokenize(path)]
    assert [json.loads(line)["text"] for line in run("tokenize", path, "--emojis", "keep").out.splitlines()] == texts
    assert [post.text for post in eg.tokenize(eg.read(path))] == texts


def test_every_description_has_an_export():
    assert {eg.inspect(path)["source"] for path in EXPORTS} - {None} == {found.name for found in descriptions()}


def test_a_discord_export_keeps_emotes_that_have_capitals_or_touch_a_word(tmp_path):
    texts = ["thanks:zorp:", "lol :KEKW: :PepeHands::5Head:", "key:lock:value at 12:30:45"]
    rows = [f"1,ana,2024-03-14T20:00:00+00:00,{text},," for text in texts]
    (tmp_path / "chat.csv").write_text(
        "\n".join(["AuthorID,Author,Date,Content,Attachments,Reactions", *rows]), "utf-8"
    )
    assert eg.emojis(eg.read(tmp_path / "chat.csv")["text"]) == [[":zorp:"], [":KEKW:", ":PepeHands:", ":5Head:"], []]
