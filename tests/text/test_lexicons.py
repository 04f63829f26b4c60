from collections import Counter

import polars as pl
import pytest
from samples import FAST, noise

import emojigraph as eg
from emojigraph.text import catalogue
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.normalising import terms_of

ENTRIES = list(Lexicon().entries.values())


def test_the_lexicons_are_as_large_as_the_papers_and_every_entry_has_a_meaning():
    slang = Counter(entry.group for entry in ENTRIES if not entry.is_emoji)
    assert len(slang) == 7 and slang.total() >= 448
    assert sum(entry.group == "weibo" for entry in ENTRIES) >= 109
    assert all(entry.meaning and entry.english and catalogue.is_known(entry.emoji) for entry in ENTRIES)


@pytest.mark.parametrize("pattern", ["{}", "嗯，{}！", "真是{}啊"])
def test_every_entry_stays_whole(pattern):
    posts = eg.tokenize([pattern.format(entry.text) for entry in ENTRIES])
    broken = [e.text for e, tokens in zip(ENTRIES, posts.strings, strict=True) if e.text not in tokens]
    assert broken == []
    assert [bool(found) for found in posts.emojis] == [entry.is_emoji for entry in ENTRIES]


@pytest.mark.parametrize(
    ("codes", "meaning"),
    [
        ("[laughwithtears] [Lol] [笑哭] [飙泪笑] [哭笑] :face-purple-smiling-tears:", "😂"),
        ("[666] [Awesome] [ThumbsUp] [強] [牛啊]", "👍"),
        ("[哆啦A梦微笑] [小黄人微笑] :face-blue-smiling:", "😊"),
    ],
)
def test_codes_of_different_platforms_share_their_nearest_emoji(codes, meaning):
    assert {Lexicon().get(code).emoji for code in codes.split()} == {meaning}


def test_a_code_in_full_width_brackets_counts_and_translates_as_the_plain_one():
    wide, plain = "太逗了［笑哭］［全新的R］", "太逗了[笑哭][全新的R]"
    assert terms_of([wide], Lexicon()).joined() == terms_of([plain], Lexicon()).joined()
    assert eg.tokenize(wide).render("translate") == eg.tokenize(plain).render("translate")


def test_an_entry_does_not_cut_a_longer_number_or_word():
    assert eg.tokenize(["23333 emotion 打calling 为你打CALL"]).strings == [
        ["23333", "emotion", "打", "calling", "为", "你", "打CALL"]
    ]


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("own.txt", "# mine\n猫里猫气 10 n\n\n[mycat]\t小猫\t🐱\nno cap\n", "utf-8"),
        ("own.csv", "entry,emoji,meaning\r\n猫里猫气,,像猫一样的\r\n[mycat], 🐱, 小猫\r\nno cap,,\r\n", "utf-8-sig"),
        ("typed.txt", "猫里猫气，像猫一样的\n[mycat] 小猫 🐱\nno cap\n", "utf-8"),
        ("own.tsv", "猫里猫气\t像猫一样的\n[mycat]\t小猫\nno cap\n", "utf-16"),
    ],
)
def test_users_add_their_own_entries(tmp_path, name, content, encoding):
    (tmp_path / name).write_bytes(content.encode(encoding))
    post = eg.tokenize("你真是猫里猫气的呀[mycat] No cap", lexicon=tmp_path / name)
    assert {"猫里猫气", "No cap"} <= set(post.words) and post.emojis == ["[mycat]"]
    assert "小猫" in post.render("translate")
    assert "猫里猫气" not in eg.tokenize("你真是猫里猫气的呀").words


def test_a_lexicon_is_saved_with_the_model(tmp_path):
    codes = ["[yay]", "[nay]"] * 30
    posts = pl.DataFrame(
        {"text": [f"{text} {code}" for text, code in zip(noise(60), codes, strict=True)], "side": codes}
    )
    model = eg.train(posts, "side", lexicon=["[yay]", "[nay]"], **FAST, output=tmp_path / "model")
    assert "Emojis raised" in model.report
    assert eg.load(tmp_path / "model").predict(codes) == model.predict(codes)


def test_inspect_lists_the_codes_that_no_lexicon_knows():
    posts = ["[哈哈][新表情][图片][1][newface]", "[新表情][哈哈][图片][1][newface][新表情][once]"]
    assert eg.inspect(posts)["unknown_codes"] == {"[新表情]": 3, "[newface]": 2}
    assert eg.inspect(posts, lexicon=["[newface]"])["unknown_codes"] == {"[新表情]": 3}
