import emoji
import pytest

import emojigraph as eg
from emojigraph.text import catalogue
from emojigraph.text.lexicon import Lexicon


@pytest.fixture(scope="module")
def base():
    return eg.load("base")


def test_base_covers_every_emoji_and_lexicon_code(base):
    codes = [entry.text for entry in Lexicon().entries.values() if entry.is_emoji]
    wanted = {catalogue.untoned(text) for text, facts in emoji.EMOJI_DATA.items() if facts["E"] <= 16}
    assert wanted | set(codes) <= set(base.emojis)
    assert base.emoji_table.values.any(1).all()


@pytest.mark.parametrize(
    ("token", "near", "far"),
    [("😭", "😢", "🍕"), ("[哭惹R]", "😭", "🎉"), ("pizza", "🍕", "😭"), ("愤怒", "[怒]", "[哈哈]")],
)
def test_like_things_lie_together(base, token, near, far):
    assert base.vector(token) @ base.vector(near) > base.vector(token) @ base.vector(far) + 0.1


def test_adapting_moves_an_emoji_towards_its_use_and_keeps_the_others(base):
    posts = [
        f"{thing} for {meal} number {i} 🐐"
        for i in range(40)
        for thing in ("pizza", "pasta")
        for meal in ("lunch", "dinner")
    ]
    posts += [f"the {thing} is late again {i} 😡" for i in range(80) for thing in ("train", "bus")]
    adapted = eg.pretrain(posts)
    assert adapted.vector("🐐") @ adapted.vector("pizza") > base.vector("🐐") @ base.vector("pizza") + 0.1
    assert adapted.vector("🎉") == pytest.approx(base.vector("🎉"), abs=0.01)
