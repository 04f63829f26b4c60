import pytest

import emojigraph as eg


def kinds(text):
    return [(token.text, token.kind) for token in eg.tokenize(text).tokens if token.kind != "space"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#love#happy #a_b, ＃東京タワー #1 a#b", ["love", "happy", "a_b", "東京タワー"]),
        ("我是#1 他是#2", []),
        ("#咖啡 #探店 好喝", ["咖啡", "探店"]),
        ("#OOTD#今天 #iPhone 15发布#来了 #你好，李焕英#", ["OOTD", "iPhone 15发布", "你好，李焕英"]),
        (
            "\ufeff#星巴克[品牌]#\ufeff#上海 外滩[地点]##口红[商品]\ufeff##选哪个[投票]##周末[超话]#",
            ["星巴克", "上海 外滩", "口红", "选哪个", "周末"],
        ),
        ("#ශ්\u200dරී#cricket #end\u200d #top\u200d😀", ["ශ්\u200dරී", "cricket", "end", "top"]),
        ("<a>#<span>rye_2</span></a><a>#<span>面包</span></a><a>#<span>烘焙</span></a>", ["rye_2", "面包", "烘焙"]),
        ("#അവന്\u200d #co\u200dop", ["അവന്\u200d", "co\u200dop"]),
        ("C#和F#都好 https://example.com/a#part &#39;", []),
        ("http://t.cn/A6x#话题# #नमस्ते #مرحبا #cafe\u0301", ["话题", "नमस्ते", "مرحبا", "café"]),
    ],
)
def test_hashtags(text, expected):
    assert eg.tokenize(text).hashtags == expected


@pytest.mark.parametrize(
    "chain",
    [
        "美食 旅行 周末",
        "美食 旅行 周末 打卡",
        "vlog 猫 狗 日常",
        "美食 vlog 我的周末 ootd",
        "东京 カフェ trip 旅 2024夏",
    ],
)
@pytest.mark.parametrize(
    ("pattern", "emojis"),
    [
        ("{}", []),
        ("出发啦{} 真好 :)", [":)"]),
        ("ok {}😀", ["😀"]),
        ("{}[赞]\n好", ["[赞]"]),
        ("{0} {0}", []),
        ("{0}😀{0}", ["😀"]),
    ],
)
def test_every_tag_of_a_chain_is_kept(chain, pattern, emojis):
    tags = chain.split()
    text = pattern.format("#" + "#".join(tags))
    for post in (eg.tokenize(text), eg.tokenize([text] * 300)[0]):
        assert (post.text, post.hashtags) == (text, tags * pattern.count("{"))
        assert post.emojis == eg.emojis(text) == emojis


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#话题#正文", ["话题"]),
        ("#早安##周末##咖啡#好喝", ["早安", "周末", "咖啡"]),
        ("#早安#顺便#周末#", ["早安", "周末"]),
        ("#早安#顺便#周末#出门。", ["早安", "周末"]),
        ("#早安#和#周末#真好", ["早安", "周末"]),
        ("#周末去哪儿#打算爬山#秋天的落叶#给你们看", ["周末去哪儿", "秋天的落叶"]),
        ("#早安#去看#你好，李焕英#", ["早安", "你好，李焕英"]),
        ("#早安#去喝#咖啡[话题]#", ["早安", "咖啡"]),
        ("#早安#顺便#周末#http://t.cn/A6x", ["早安", "周末"]),
        ("#早安# #美食#旅行#周末 #春节 回家#", ["早安", "美食", "旅行", "周末", "春节 回家"]),
    ],
)
def test_closed_topics_are_not_a_chain(text, expected):
    assert eg.tokenize(text).hashtags == expected


def test_mentions_links_and_numbers():
    assert kinds("转//@小明_1:看http://t.cn/Ab1很好 a.b@example.com 1,234.5 @bob.") == [
        *[("转", "word"), ("/", "symbol"), ("/", "symbol"), ("@小明_1", "mention"), (":", "symbol"), ("看", "word")],
        *[("http://t.cn/Ab1", "url"), ("很", "word"), ("好", "word"), ("a.b@example.com", "url")],
        *[("1,234.5", "number"), ("@bob", "mention"), (".", "symbol")],
    ]
    assert kinds("@bob今天的蛋糕真的很好吃")[0] == ("@bob", "mention") != kinds("@Bob工作室")[0]
    assert kinds("(see https://example.com/a_(wiki)).")[2] == ("https://example.com/a_(wiki)", "url")


def test_chinese_is_segmented_inside_mixed_scripts():
    assert eg.tokenize("今天用iPhone拍照片, it’s great").words == ["今天", "用", "iPhone", "拍照片", "it’s", "great"]


@pytest.mark.parametrize(
    "text", ["ありがとう コーヒー", "สวัสดี ครับ", "مرحبا بالعالم", "नमस्ते दुनिया", "안녕 세상", "می\u200cخواهم"]
)
def test_words_of_other_scripts_stay_whole(text):
    assert eg.tokenize(text).words == text.split()
