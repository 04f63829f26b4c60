"""Tables of comments that repeat their thread, and names that only look like a role."""

import pytest

import emojigraph as eg

COMMENTS = ["I love this so much 😍", "the worst thing that I ever bought", "it was fine, I guess", "who asked for it"]


def roles(header, **options):
    def cell(name, row):
        if name in ("comment", "body", "text") or name.endswith(("_body", "comment_text")):
            return COMMENTS[row]
        if any(word in name for word in ("title", "text", "description", "caption")):
            return "What the whole thread is about"
        if name in ("post_id", "post_likes", "likes_count", "post_author", "owner_username"):
            return "ann" if "r" in name else 120
        if any(word in name for word in ("date", "published", "dob", "since", "deleted", "生日")):
            return f"2024-03-{14 + row}"
        return f"user{row}" if "author" in name or name == "subreddit" else 7 * row + 3

    return eg.inspect([{name: cell(name, row) for name in header.split(",")} for row in range(4)], **options)["columns"]


@pytest.mark.parametrize(
    ("header", "found"),
    [
        ("subreddit,title,selftext,comment,score", {"text": "comment", "likes": "score"}),
        ("subreddit,title,selftext,body,score", {"text": "body", "likes": "score"}),
        ("title,description,comment,likes", {"text": "comment", "likes": "likes"}),
        (
            "post_title,post_text,comment_text,post_score,comment_score,post_author,comment_author",
            {"text": "comment_text", "likes": "comment_score", "author": "comment_author"},
        ),
        (
            "video_likes,video_published,comment_body,comment_likes,comment_published",
            {"text": "comment_body", "likes": "comment_likes", "time": "comment_published"},
        ),
        ("post_id,post_title,post_author,post_likes,text", {"text": "text"}),
        (
            "caption,owner_username,likes_count,comment_text,comment_likes",
            {"text": "comment_text", "likes": "comment_likes"},
        ),
        ("comment,post_date", {"text": "comment", "time": "post_date"}),
    ],
)
def test_a_comment_takes_nothing_from_its_thread(header, found):
    assert roles(header) == roles(header, text=found["text"]) == found


def test_remarks_beside_a_column_named_text_change_no_role():
    rows = [{"title": "Five stars", "text": "It arrived on time", "comment": remark} for remark in COMMENTS]
    assert eg.inspect(rows)["columns"] == {"text": "text", "title": "title"}


@pytest.mark.parametrize(
    "name", ["dob", "生日", "member_since", "deleted_at", "share_price", "Comment No", "comment_words", "fan_speed"]
)
def test_a_name_that_only_resembles_a_role_gets_none(name):
    assert roles(f"text,{name}") == {"text": "text"}
