"""What goes with a popular post beside its emojis: its theme, words, length, links, hashtags and hour."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import sparse

from emojigraph.analysis.associations import Associations, associate
from emojigraph.analysis.groups import Groups
from emojigraph.analysis.phrases import Phrases
from emojigraph.analysis.themes import Themes
from emojigraph.encoders.inputs import Inputs
from emojigraph.encoders.standard import shipped_encoder
from emojigraph.models.loading import ready_model
from emojigraph.numeric import Flags, Ints
from emojigraph.text.terms import Terms
from emojigraph.text.tokens import Kind
from emojigraph.training.dataset import Dataset

_THEME_POSTS, _THEME_BYTES = 2500, 150  # the encoder reads this much of this many
_WORD_POSTS, _WORDS, _HASHTAGS = 20_000, 300, 100
_HOURS = 4
_LEAST_FOR_THEMES = 100  # posts


@dataclass(frozen=True)
class _Posts:
    """Distinct ones, in no order."""

    inputs: Inputs
    truth: Flags
    classes: tuple[str, ...]
    groups: Groups
    times: pl.Series

    def take(self, rows: Ints) -> "_Posts":
        return _Posts(self.inputs.take(rows), self.truth[rows], self.classes, self.groups.take(rows), self.times[rows])

    def head(self, most: int) -> "_Posts":
        return self.take(np.arange(min(most, len(self.truth))))

    def compare(self, traits: dict[str, Flags]) -> Associations:
        has = sparse.csr_array(np.array(list(traits.values()), np.float32).reshape(-1, len(self.truth)).T)
        return associate(has, list(traits), self.truth, self.classes, self.groups)


def drivers_of(data: Dataset) -> dict[str, Associations]:
    """By the kind of trait. Each kind is a family of tests."""
    answers, rows = data.answers(data.target, data.final), data.final
    posts = _Posts(data.inputs.take(rows), answers.truth, answers.classes, data.dated_groups(rows), data.times[rows])
    firsts = np.unique(posts.inputs.terms.fingerprints(), return_index=True)[1]
    posts = posts.take(np.random.default_rng(0).permutation(firsts))
    found = {
        "theme": _themes(posts.head(_THEME_POSTS)),
        "word": _words(posts.head(_WORD_POSTS)),
        "length": posts.compare(_lengths(pl.Series(posts.inputs.texts).str.len_chars().to_numpy())),
        "link": posts.compare(_links(posts.inputs.terms)),
        "hashtag": posts.compare(dict(_hashtags(posts.inputs.terms))),
    }
    dated = posts.take(posts.times.is_not_null().arg_true().to_numpy())
    return found | ({"time": dated.compare(dict(_times(dated.times)))} if len(dated.truth) else {})


def _themes(posts: _Posts) -> Associations:
    if len(posts.truth) < _LEAST_FOR_THEMES:
        return posts.compare({})
    starts = [text.encode()[:_THEME_BYTES].decode(errors="ignore") for text in pl.Series(posts.inputs.texts)]
    inputs, sentiment = Inputs.of(pl.Series(starts), posts.inputs.terms.lexicon), ready_model("sentiment")
    inputs = replace(inputs, encoded=shipped_encoder().encode(inputs))
    themes = Themes.of(inputs, posts.groups, sentiment.predictor.scores(inputs, sentiment.embeddings).argmax(1))
    ids = themes.of_posts(inputs)
    return posts.compare({name: ids == i for i, name in enumerate(themes.names)})


def _words(posts: _Posts) -> Associations:
    words = Phrases.of(posts.inputs.terms, pl.Series(posts.inputs.texts), posts.groups.voices, 1)
    columns = words.telling(np.argsort(-words.presence.sum(0), kind="stable")[:_WORDS])[0]
    return posts.compare({words.phrases[i][0]: words.presence[:, [i]].toarray()[:, 0] > 0 for i in columns.tolist()})


def _lengths(lengths: Ints) -> dict[str, Flags]:
    """The shortest quarter, the longest, and those between."""
    short, long = (int(cut) for cut in np.quantile(lengths, [0.25, 0.75]))
    return {
        f"up to {short:,} characters": lengths <= short,
        f"{short + 1:,} to {long:,} characters": (lengths > short) & (lengths <= long),
        f"over {long:,} characters": lengths > long,
    }


def _counts(terms: Terms, kind: Kind) -> Ints:
    return (terms.counts @ (terms.kinds == kind).astype(np.float32)).astype(int)


def _links(terms: Terms) -> dict[str, Flags]:
    return {"a link": _counts(terms, Kind.URL) > 0, "a mention": _counts(terms, Kind.MENTION) > 0}


def _hashtags(terms: Terms) -> Iterator[tuple[str, Flags]]:
    counts, presence = _counts(terms, Kind.HASHTAG), terms.keep((terms.kinds == Kind.HASHTAG)[terms.ids]).presence()
    yield from {"no hashtag": counts == 0, "1 to 3 hashtags": (counts > 0) & (counts <= 3)}.items()
    yield "4 hashtags or more", counts > 3
    common = np.argsort(-presence.sum(0), kind="stable")[: min(_HASHTAGS, len(np.unique(presence.indices)))]
    yield from zip((terms.names[i] for i in common), presence[:, common].astype(bool).toarray().T, strict=True)


def _times(times: pl.Series) -> Iterator[tuple[str, Flags]]:
    yield "at the weekend", times.dt.weekday().to_numpy() > 5
    hours = times.dt.hour().to_numpy()
    for start in range(0, 24, _HOURS):
        yield f"{start:02}:00 to {start + _HOURS - 1:02}:59", hours // _HOURS == start // _HOURS
