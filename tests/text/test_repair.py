import json
import random

import polars as pl
import pytest

import emojigraph as eg

POST = "I don’t like this café 😭 真的"
GARBLED = [
    *(POST.encode().decode(encoding) for encoding in ("latin-1", "mac_roman")),
    POST.encode("unicode_escape").decode(),
    json.dumps(POST)[1:-1],
    repr(POST.encode()),
    POST.encode("ascii", "xmlcharrefreplace").decode(),
    "".join(c if c.isascii() else f"<U+{ord(c):08X}>" if ord(c) > 0xFFFF else f"<U+{ord(c):04X}>" for c in POST),
    '<p>I don&rsquo;t <b>like</b> this <a href="https://example.com/a">café</a> 😭 真的</p>',
]


def read(texts):
    return eg.read(pl.DataFrame({"text": texts}))["text"].to_list()


@pytest.mark.parametrize("times", [1, 50])
def test_a_garbled_post_is_read_as_its_author_saw_it(times):
    assert (
        read([*GARBLED, "so good ðŸ˜‚", "one<br>two"] * times)
        == [*[POST] * len(GARBLED), "so good 😂", "one\ntwo"] * times
    )


def test_a_model_reads_a_garbled_string_as_the_post_and_the_file_keeps_it(run, tmp_path):
    model = eg.load("sentiment")
    assert model.predict(GARBLED) == model.predict([POST] * len(GARBLED))
    pl.DataFrame({"text": GARBLED}).write_csv(tmp_path / "in.csv")
    assert run("predict", "sentiment", tmp_path / "in.csv", "-o", tmp_path / "out.parquet").status == 0
    assert pl.read_parquet(tmp_path / "out.parquet")["text"].to_list() == GARBLED


def test_sound_text_stays_as_it_is():
    sound = [
        "C:\\new\\users",
        "a < b > c",
        "x.com/?a=1&copy=2",
        "AT&T; Q&A",
        "«CAFÉ» TERMINÉ\xa0!",
        "não é…",
        "b'day",
        "<3 <name>",
        "√2",
    ]
    assert read(sound) == sound


def test_any_mix_of_damage_is_read_the_same_alone_and_in_a_batch():
    chance = random.Random(0)
    pieces = [
        "&amp;",
        "&#1114112;",
        "<p>",
        "<",
        ">",
        "\\u",
        "d83d",
        "\\xf0",
        "\\U00ffffff",
        "<U+FFFFF>",
        "Ã",
        "©",
        "b'",
        "'",
        "\\",
        "😭",
        "a ",
    ]
    texts = ["".join(chance.choices(pieces, k=chance.randint(1, 6))) for _ in range(400)]
    assert read(texts) == [text for start in range(0, 400, 20) for text in read(texts[start : start + 20])]
    assert [post.text for post in eg.tokenize(texts)] == texts and eg.emojis(texts) == eg.tokenize(texts).emojis


def test_a_garbled_emoji_is_one_token_of_the_string_as_it_was_given():
    post = eg.tokenize("so good ðŸ˜‚ðŸ˜‚ \\U0001f60d")
    found = [(token.text, token.form) for token in post.tokens if token.kind == "emoji"]
    assert found == [("ðŸ˜‚", "😂"), ("ðŸ˜‚", "😂"), ("\\U0001f60d", "😍")]


@pytest.mark.parametrize(
    ("saved", "meant"),
    [
        ("isn&amp;#39;t &amp;amp; more", "isn't & more"),
        ("so good <ed><U+00A0><U+00BD><ed><U+00B8><U+008D>", "so good 😍"),
        ("so good <ed><a0><bd><ed><b8><8d>", "so good 😍"),
        ("so good <f0><U+009F><U+0098><U+008D>", "so good 😍"),
        ("so good üòç", "so good 😍"),
        ("“IRMÃ” linda", "“IRMÃ” linda"),
        ("ATÉ AMANHÃ… süß", "ATÉ AMANHÃ… süß"),
    ],
)
def test_twice_escaped_and_half_lost_text_is_repaired_and_capitals_are_not(saved, meant):
    assert eg.read([{"text": saved}])["text"][0] == meant
