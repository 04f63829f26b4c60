"""The sentences that open the page on posts with no labels. Each claim of a difference has passed a test."""

from collections.abc import Iterator

from emojigraph.reports.pages import listed, net, percent, plural, short_emoji
from emojigraph.reports.sections import Comparison, Emoji, Repeats, Theme, Timeline
from emojigraph.reports.slices import Slice

_MOSTLY, _MANY_APART, _MANY_REPEATS = 0.5, 0.3, 0.05  # shares
_NAMED = 3


def of_mood(overall: Slice) -> Iterator[str]:
    if not overall.judged:
        yield "No post has words or emojis whose sentiment can be judged."
        return
    label, share = max(overall.shares.items(), key=lambda item: item[1])
    if not overall.net:
        verdict = "There are too few posts to tell a mood"
    elif not overall.net.is_clear():
        verdict = (
            "The posts are mostly neutral" if label == "neutral" and share > _MOSTLY else "No mood measurably prevails"
        )
    else:
        lean = "positive" if overall.net.value > 0 else "negative"
        verdict = f"The posts are mostly {lean}" if overall.shares[lean] > _MOSTLY else f"The posts lean {lean}"
    shares = listed([f"{percent(share)} {label}" for label, share in overall.shares.items()])
    yield f"{verdict}: the {plural(overall.judged, 'post')} judged {'is' if overall.judged == 1 else 'are'} {shares}."


def of_themes(themes: list[Theme]) -> Iterator[str]:
    if not themes:
        return
    largest = [f"“{theme.posts.name}” ({percent(theme.share.overall.value)})" for theme in themes[:_NAMED]]
    apart = 1 - sum(theme.share.overall.value for theme in themes)
    yield f"People talk most about {listed(largest)}." + f" {percent(apart)} of the posts fit no theme." * (
        apart > _MANY_APART
    )
    for label, opening in (("negative", "Complaints gather around"), ("positive", "Praise goes to")):
        leaning = [theme.posts for theme in themes if _is_mostly(theme.posts, label, len(themes))]
        if leaning := sorted(leaning, key=lambda posts: -posts.judged * posts.shares[label])[:2]:
            yield f"{opening} {listed([f'“{one.name}” ({percent(one.shares[label])} {label})' for one in leaning])}."


def _is_mostly(posts: Slice, label: str, comparisons: int) -> bool:
    return bool(posts.net and posts.shares[label] > _MOSTLY and posts.net.is_clear(comparisons))


def of_time(timeline: Timeline | None, themes: list[Theme]) -> Iterator[str]:
    if not timeline or len(names := timeline.periods.names) < 2:
        return
    since = "from the week of" if timeline.periods.step == "week" else "from"
    if change := timeline.change:
        way = "better" if change.after > change.before else "worse"
        figures = f"net sentiment went from {net(change.before)} to {net(change.after)}"
        caveat = " The two periods are from different files, which may differ in other ways." * timeline.parts_files
        yield f"The mood is {way} {since} {names[change.period]} on: {figures}.{caveat}"
    else:
        yield f"There is no measurable shift in mood between {names[0]} and {names[-1]}."
    if moods := [(theme.posts.name, theme.mood) for theme in themes if theme.mood]:
        name, mood = max(moods, key=lambda pair: abs(pair[1].after - pair[1].before))
        figures = f"net sentiment went from {net(mood.before)} to {net(mood.after)}"
        yield f"The mood on “{name}” is different {since} {names[mood.period]} on: {figures}."
    changes = [(theme.posts.name, theme.share.change) for theme in themes if theme.share.change]
    if rising := [(name, one) for name, one in changes if one.after > one.before]:
        name, change = max(rising, key=lambda pair: pair[1].after - pair[1].before)
        figures = f"{percent(change.after)} of the posts, up from {percent(change.before)}"
        yield f"“{name}” is more talked of {since} {names[change.period]} on: {figures}."


def of_groups(comparison: Comparison | None) -> Iterator[str]:
    if not comparison:
        return
    tested = [(group.name, group.net.value, group.gap) for group in comparison.groups if group.net and group.gap]
    if len(tested) < 2:
        yield f"Fewer than two groups of “{comparison.column}” have enough posts to compare."
        return
    clear = [(gap.value, name, value) for name, value, gap in tested if gap.is_clear(comparison.tests)]
    clear.sort()
    ends = [("more", *one) for one in clear[-1:] if one[0] > 0] + [("less", *one) for one in clear[:1] if one[0] < 0]
    told = [f"{name} is {way} positive than the rest (net {net(value)})" for way, _, name, value in ends]
    yield f"By “{comparison.column}”, {listed(told) or 'there is no measurable difference in sentiment'}."


def of_emojis(emojis: list[Emoji], share: float) -> Iterator[str]:
    if not emojis:
        return
    commonest = " ".join(
        short_emoji(emoji.posts.name) for emoji in sorted(emojis, key=lambda one: -one.posts.judged)[:_NAMED]
    )
    unusual = [short_emoji(emoji.posts.name) for emoji in emojis if emoji.likeness.is_unusual][:_NAMED]
    aside = f" Used unlike elsewhere: {' '.join(unusual)}" if unusual else ""
    yield f"{percent(share)} of the posts have an emoji, most often {commonest}{'.' * bool(aside)}{aside}"


def of_repeats(repeats: Repeats, floods: int, overall: Slice) -> Iterator[str]:
    many = max(_MANY_REPEATS * overall.posts, 2)
    if floods >= many:
        yield f"{floods:,} posts are copies of texts that one author posted over and over. Each such text counts once."
    if repeats.posts - floods >= many and overall.net and repeats.net is not None:
        effect = f"With each text counted once, net sentiment is {net(repeats.net)}, against {net(overall.net.value)}."
        yield f"{repeats.posts:,} posts ({percent(repeats.posts / overall.posts)}) repeat an earlier one. {effect}"
