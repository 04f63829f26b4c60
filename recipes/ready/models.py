"""Give each ready model its reader and its card, and write it into the package."""

import json
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from opencc import OpenCC

from emojigraph.encoders import embeddings, standard
from emojigraph.models.model import KIND, Model
from emojigraph.models.reader import Reader
from emojigraph.models.vote import Vote
from emojigraph.reports.plots import emoji_map
from emojigraph.storage import folder
from emojigraph.text import catalogue
from emojigraph.text.grams import Index
from emojigraph.text.languages import Languages, Scripts
from emojigraph.text.normalising import terms_of
from emojigraph.text.tokens import Kind
from ready import fast, scores
from ready.heads import Heads

CARDS = tomllib.loads((Path(__file__).parent / "cards.toml").read_text("utf-8"))
SCRIPTS = "Latin Cyrillic Greek Arabic Hebrew Devanagari Thai Hangul Hiragana Katakana Han Bopomofo"
# Common in other languages, though English posts have them too.
FOREIGN = (
    "de la el en es un una que y los las le les et je tu du der die das und ich ist el il di se te "
    "mi por con para est des da lo del al ya si e o ne pas na ma ein"
)


def english_words(data, base):
    texts = pl.concat([data.rows(name)["text"] for name in ("reactions_reddit", "humour_en", "sentiment_tweets")])
    terms = terms_of(pl.concat([texts, data.rows("emoji_2020")["text"].sample(15_000, seed=0)]), base.lexicon)
    plain = np.array([name.isascii() and name not in FOREIGN.split() for name in terms.names])
    listed = [entry.text for entry in base.lexicon.entries.values() if not entry.is_emoji]
    slang = terms_of([word for word in listed if word.isascii() and word not in FOREIGN.split()], base.lexicon)
    return Index(np.union1d(terms.hashes[(terms.kinds == Kind.WORD) & (terms.post_counts() > 3) & plain], slang.hashes))


def simplified():
    """Traditional characters, and their Simplified forms."""
    convert = OpenCC("t2s").convert
    pairs = [(old, new) for old in map(chr, range(0x4E00, 0xA000)) if (new := convert(old)) != old and len(new) == 1]
    return list(map("".join, zip(*pairs, strict=True)))


def ship(data, work, *names):
    heads = Heads(data, work)
    base, english = heads.base, english_words(data, heads.base)

    def reader_of(name):
        only = CARDS[name].get("only")
        return Reader(
            ("text", "title"),
            hides_emojis=name.startswith("emoji"),
            languages=only and Languages(tuple(only), english),
            scripts=None if only else Scripts(tuple(SCRIPTS.split())),
            simplified=simplified() if name == "sentiment-fast" else [],
        )

    def sentiment_fast():
        target = heads.sentiment()[0]
        return target, fast.taught(work, base, reader_of("sentiment-fast"), target), ()

    builders = {name: getattr(heads, name) for name in ("sentiment", "humour", "irony", "reactions", "gif")}
    builders |= {"emoji": heads.emojis, "sentiment-fast": sentiment_fast}
    builders |= {f"emoji-{name}": lambda name=name: heads.emojis(name, 120) for name in ("weibo", "xiaohongshu")}
    for name in names or builders:
        target, predictor, calibration = builders[name]()
        model, written = Model(target, reader_of(name), base, predictor, calibration), CARDS[name]
        card = {key: written[key] for key in ("predicts", "languages", "quicker") if key in written}
        card["data"] = [CARDS["data"][source] for source in [*written["data"], "encoder", "base"]]
        card |= {"score": getattr(scores, name.replace("-", "_"))(model, data), "limits": written["limits"]}
        save(name, replace(model, card=card))
        print(name, *card["score"], sep="\n  ", flush=True)
    write_map(base)


def save(name, model):
    """It names the vectors and the encoder that ship beside it."""
    predictor = model.predictor.state()
    if isinstance(model.predictor, Vote):
        predictor = replace(model.predictor, encoder=None).state().with_part("encoder", standard.reference())
    state = replace(model, embeddings=None, predictor=None).state().with_part("predictor", predictor)
    folder.save(folder.SHIPPED / name, KIND, state.with_part("embeddings", embeddings.reference_to("base")), {})


def write_map(base):
    """The explorer's map, which the service could not draw without scikit-learn."""
    emojis = [emoji for emoji in base.emojis[: base.emojis_seen] if catalogue.is_known(emoji)][:700]
    points = emoji_map(emojis, base.emoji_vectors(emojis), (1700, 760))
    (folder.SHIPPED / "map.json").write_text(json.dumps(points, ensure_ascii=False, separators=(",", ":")), "utf-8")
