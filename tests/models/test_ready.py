import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import emojigraph as eg
from emojigraph.models.loading import ready_model
from emojigraph.storage.folder import SHIPPED

CASES = [
    json.loads(line) for line in (Path(__file__).parent.parent / "text/cases.jsonl").read_text("utf-8").splitlines()
]
POSTS = {
    "positive": "🥰|[爱你]|not bad at all|I don't hate it|Monday again #blessed|今日は最高 😊|这家店不错|一点都不难吃",
    "negative": "👎|[怒]|this is not funny|I don't like it|Delayed #fail|这个不好吃|質量很爛|정말 싫어 😡",
    "neutral": "📅|Train 42 departs from platform 6|Updated the spreadsheet with Q3 numbers|明天上午九点停电检修",
}
LABELLED = [(case["text"], case["label"]) for case in CASES if "label" in case]
LABELLED += [(text, label) for label, texts in POSTS.items() for text in texts.split("|")]
MISSED = {
    "Can't recommend this dentist enough",
    "I GOT THE JOB 😭😭😭",
    "I have never been so happy",
    "好看哭了[哭惹R]",
    "I don't hate it",
}


def cases(pairs):
    return [
        pytest.param(*pair, marks=pytest.mark.xfail(pair[0] in MISSED, reason="missed", strict=True)) for pair in pairs
    ]


@pytest.mark.parametrize(("text", "label"), cases(dict(LABELLED).items()))
def test_sentiment_reads_negation_hashtags_emojis_and_notices(text, label):
    assert ready_model("sentiment").predict(text).label == label


def test_no_result_depends_on_the_batch():
    model, texts = eg.load("sentiment-fast"), ["maybe not", "good", "no", "", *(text for text, _ in LABELLED)]
    alone = np.vstack([model.probabilities([text]) for text in texts])
    np.testing.assert_allclose(model.probabilities(texts * 30), np.tile(alone, (30, 1)), atol=1e-5)


def test_a_post_outside_a_models_languages_is_flagged():
    posts = [
        "Why did Zorblo Quenta cross the road?",
        "你可真是太聪明了",
        "hoy es el mejor día de mi vida",
        "今日はとても暑いですね",
        "😂",
        "আজ খুব গরম",
    ]
    flagged = {
        name: ["warning" in result for result in eg.load(name).predict(posts)]
        for name in ("humour", "irony", "sentiment-fast", "sentiment")
    }
    assert flagged == {
        "humour": [0, 1, 1, 1, 0, 1],
        "irony": [1, 0, 1, 1, 0, 1],
        "sentiment-fast": [0, 0, 1, 1, 0, 1],
        "sentiment": [0, 0, 0, 0, 0, 1],
    }


@pytest.mark.parametrize(
    ("name", "post", "expected"),
    [
        ("emoji", "生日快乐", "🎂"),
        ("emoji", "pizza night with friends", "🍕"),
        ("emoji-weibo", "happy birthday mum", "[蛋糕]"),
        ("emoji-xiaohongshu", "生日快乐", "[生日蛋糕R]"),
        ("reactions", "thanks for the help", "gratitude"),
        ("reactions", "🤮", "disgust"),
        ("gif", "my dog died 😭", "hug"),
    ],
)
def test_the_rankings_fit_the_post(name, post, expected):
    assert expected in eg.load(name).predict(post, top=3).categories


PLAIN = ["My dog died this morning", "I lost my job today", "What time is it?"]
JOKE = "Why did the scarecrow win an award? Because he was outstanding in his field."


@pytest.mark.parametrize(("text", "label"), cases([*((text, "plain") for text in PLAIN), (JOKE, "humorous")]))
def test_humour_tells_a_joke_from_a_plain_statement(text, label):
    assert ready_model("humour").predict(text).label == label


def test_the_models_are_listed_with_cards_within_55_mb(run):
    cards = json.loads(run("models", "--json").out)
    assert {"sentiment", "sentiment-fast", "humour", "irony", "emoji", "reactions", "gif"} < set(cards)
    assert all(card["data"] and card["score"] and card["limits"] for card in cards.values())
    assert "not been scored" in run("models", "gif").out and len(eg.load("gif").classes) == 43
    assert sum(file.stat().st_size for file in SHIPPED.rglob("*")) < 53_500_000


def test_a_saved_copy_of_a_ready_model_holds_its_own_vectors(tmp_path):
    eg.load("sentiment").save(tmp_path / "copy")
    assert eg.load(tmp_path / "copy").predict("not good 😍") == eg.load("sentiment").predict("not good 😍")
    assert "shipped" not in json.loads((tmp_path / "copy/manifest.json").read_bytes())["embeddings"]


def test_ready_models_need_only_the_base_install(tmp_path):
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'sklearn', 'vaderSentiment', 'fastapi', 'lightgbm']));"
        "import emojigraph as eg; from emojigraph.models.loading import cards;"
        "[eg.load(name).explain('not bad 好') for name in cards()]; print(eg.report(['nice 😍']))"
    )
    assert b"100%" in subprocess.run([sys.executable, "-X", "utf8", "-c", code], capture_output=True, check=True).stdout
