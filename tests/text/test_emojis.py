import json
from pathlib import Path

import emoji
import pytest

import emojigraph as eg

CASES = [json.loads(line) for line in (Path(__file__).parent / "cases.jsonl").read_text("utf-8").split("\n") if line]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_cases_that_break_other_tools(case):
    post = eg.tokenize(case["text"])
    assert post.emojis == case.get("emojis", post.emojis) == eg.emojis(case["text"])
    assert post.hashtags == case.get("hashtags", post.hashtags)


@pytest.mark.parametrize("pattern", ["{}", "a{}b", "好{}好", "#tag{}", "12{} {}"])
def test_every_emoji_is_whole_and_fully_qualified(pattern):
    standard = {facts["en"]: text for text, facts in emoji.EMOJI_DATA.items() if facts["status"] <= 2}
    spellings = [text for text in emoji.EMOJI_DATA if text not in "©®™"]
    found = eg.tokenize([pattern.format(text, text) for text in spellings]).emojis
    assert found == [[standard[emoji.EMOJI_DATA[text]["en"]]] * pattern.count("{}") for text in spellings]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("new \U0001faff and 🐙‍🔥", ["\U0001faff", "🐙‍🔥"]),
        ("1 # * © ® ™ ★ 2*3", []),
        ("top10️⃣ #话题#️⃣", ["0️⃣", "#️⃣"]),
        ("🇲🇽🇪", ["🇲🇽"]),
        ("😀\u200d", ["😀"]),
        (
            "[旺柴][Facepalm][OK][tv_doge][扯脸H][全新的R]",
            ["[旺柴]", "[Facepalm]", "[OK]", "[tv_doge]", "[扯脸H]", "[全新的R]"],
        ),
        ("[图片][视频][公告] [sic] [12] x[key] [good](https://example.com) [link](url) [赞](docs/a.md)", []),
        ("[deleted] [OC] [NAME] [update] [6] [100] arr[666] grid[1][666] [2023年5月] [文件_1] [a b]", []),
        ("[cool](https://example.com) [Let Down](https://example.com) [Yeah!](url)", []),
        ("好[666] [666]wow[cool][V5]", ["[666]", "[666]", "[cool]", "[V5]"]),
        ("[Let Down][Pooh-pooh][Bah！L][TaiChi R]", ["[Let Down]", "[Pooh-pooh]", "[Bah！L]", "[TaiChi R]"]),
        ("[哆啦A梦跳舞][2233娘_喝水][小猫_打call]", ["[哆啦A梦跳舞]", "[2233娘_喝水]", "[小猫_打call]"]),
        ("［doge］［全新的R］［Yeah!］［图片］［1］［某人］［笑哭]", ["［doge］", "［全新的R］", "［Yeah!］"]),
        (
            "hi:hand-pink-waving::yt:all gg:_myHype: ok:yougotthis:",
            [":hand-pink-waving:", ":yt:", ":_myHype:", ":yougotthis:"],
        ),
        ("[[哈哈]] [微笑](T_T)", ["[哈哈]", "[微笑]", "(T_T)"]),
        ("done:tada::+1: :party-parrot: :United_States:", ["🎉", "👍", ":party-parrot:", "🇺🇸"]),
        ("key:lock:value note:important: a::b 1:100:2 10:30pm", []),
        ("mood:happy:)", [":)"]),
        ("d[:3] :+1::skin-tone-3: 好：）", ["👍", "：）"]),
        (
            "yay:D :-P ;) :'( <3 </3 ^_^ -_- T_T xD >:( (:",
            [":D", ":-P", ";)", ":'(", "<3", "</3", "^_^", "-_-", "T_T", "xD", ">:(", "(:"],
        ),
        ("x<3, p <3.5, f:(x), 注:(见下) (8) a:Pear", []),
        ("好耶٩(๑>◡<๑)۶（＾▽＾）¯\\_(ツ)_/¯ (see above) (...)", ["٩(๑>◡<๑)۶", "（＾▽＾）", "¯\\_(ツ)_/¯"]),
        ("(😀)(ok :))", ["😀", ":))"]),
        ("<img alt=[泪] src=a.png><img src='b' alt='❤'/><img alt=\"a photo\"><img src=\"c:(\">", ["[泪]", "❤️"]),
        ("&#128514; &#x2764; &lt;3 &amp;) &copy;", ["😂", "❤️", "<3"]),
        ("https://example.com/a:D?x=:p😀", ["😀"]),
    ],
)
def test_what_is_an_emoji(text, expected):
    assert eg.tokenize(text).emojis == eg.emojis(text) == expected


def test_a_post_is_written_back_with_emojis_kept_removed_or_translated():
    post = eg.tokenize("so good😍really :)")
    assert post.render() == "so good😍really :)"
    assert post.render("remove") == "so good really "
    assert post.render("translate").startswith("so good smiling face with heart-eyes really smil")
    assert eg.tokenize("蛋糕🍰塌了[没见过R]").render("remove") == "蛋糕塌了"
    assert eg.tokenize("蛋糕塌了[没见过R]<:big_cat:12>").render("translate") == "蛋糕塌了 没见过 big cat"
    assert eg.tokenize("今日は楽しい🐶").render("translate") == "今日は楽しい dog face"
    assert eg.tokenize("我的🐶").render("translate") == "我的 狗脸"
