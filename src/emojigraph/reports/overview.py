"""The page that `report` writes, for posts with no labels."""

import numpy as np

from emojigraph.progress import log
from emojigraph.reports import headlines, sections
from emojigraph.reports.judging import Judged
from emojigraph.reports.meanings import meanings_shown
from emojigraph.reports.pages import page
from emojigraph.reports.slices import LABELS, Slicer
from emojigraph.tables.roles.contents import holds, is_dated
from emojigraph.tables.roles.names import has_word
from emojigraph.tables.table import Table
from emojigraph.text.lexicon import Lexicon


def _likely(table: Table, role: str) -> list[str]:
    """Columns that may hold a role for which none could be read."""
    if role in table.roles and table.parsed[role].count():
        return []
    spare = [column for column in table.original if column.name not in table.roles.values()]
    spare = [column for column in spare if role != "time" or has_word(column.name, role) or is_dated(column)]
    names = [column.name for column in spare if has_word(column.name, role, *["account"] * (role == "author"))]
    by_values = (column for column in spare if holds(role, column) and not holds("likes", column))
    return list(dict.fromkeys([*names, *(column.name for column in by_values)]))[:5]


def render(table: Table, lexicon: Lexicon, timezone: str | None, by: str | None = None) -> str:
    if by is not None:
        sections.group_values(table, by)  # a mistyped name should not wait for the encoder
    likely = {role: [name for name in _likely(table, role) if name != by] for role in ("time", "author")}
    for role, names in ((role, names) for role, names in likely.items() if names):
        log.warning("Found no %s. If it is in %s, add --column %s=NAME.", role, " or ".join(names), role)
    judged = Judged.of(table, lexicon)
    slicer, posts, used = Slicer(judged), judged.posts, judged.terms.emojis
    overall, timeline = slicer.slice("All posts", np.arange(len(posts))), sections.Timeline.of(judged, slicer)
    themes, emojis = sections.themes_in(judged, slicer, timeline), sections.emojis_in(judged, slicer)
    comparison = None if by is None else sections.comparison_by(by, judged, slicer, timeline)
    repeats, emoji_share = sections.repeats_in(judged, slicer), float((np.diff(used.offsets) > 0).mean())
    findings = [
        *headlines.of_mood(overall),
        *headlines.of_themes(themes),
        *headlines.of_time(timeline, themes),
        *headlines.of_groups(comparison),
        *headlines.of_repeats(repeats, judged.floods, overall),
        *headlines.of_emojis(emojis, emoji_share),
    ]
    shown = {emoji.posts.name for emoji in emojis}
    return page(
        "overview.html",
        table,
        findings=findings,
        judged=judged,
        overall=overall,
        moods=[slicer.slice(label, judged.rows[judged.polarities == i]) for i, label in enumerate(LABELS, -1)],
        themes=themes,
        apart=slicer.slice("No theme", judged.rows[judged.theme_ids < 0]),
        timeline=timeline,
        timezone=timezone,
        comparison=comparison,
        emojis=emojis,
        emoji_share=emoji_share,
        distinct_emojis=len(np.unique(used.ids)),
        meanings=meanings_shown({e: mix for e, mix in judged.judge.meanings.items() if e not in shown}, judged.terms),
        authors=sections.authors_in(judged, slicer),
        author_count=posts.authors.drop_nulls().n_unique(),
        hashtags=sections.hashtags_in(judged, slicer),
        repeats=repeats,
        likely=likely,
    )
