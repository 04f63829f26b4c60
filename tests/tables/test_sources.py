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
