"""The templates, which escape whatever they are given, and how figures are written in them."""

import re
from pathlib import PurePath
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from emojigraph.reports import plots
from emojigraph.tables.table import Table


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def net(value: float) -> str:
    """In whole points."""
    return f"{100 * value:+.0f}".replace("-", "−") if round(100 * value) else "0"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def short_emoji(text: str) -> str:
    """With each Discord emote as it is typed, without its id."""
    return re.sub(r"<a?(:\w+:)\d+>", r"\1", text)


_PAGES = Environment(
    loader=PackageLoader("emojigraph.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_PAGES.filters.update(count="{:,}".format, number="{:,.10g}".format, points=lambda share: f"{100 * share:+z.1f}")
_PAGES.filters.update(percent=percent, net=net, plural=plural, short_emoji=short_emoji, curve=plots.curve)
_PAGES.filters.update(extent=lambda share: f"{100 * share:.1f}%")
_PAGES.tests["picture"] = plots.is_picture
_PAGES.globals.update(map_size=plots.MAP_SIZE, curve_size=plots.CURVE_SIZE, zip=zip)


def page(template: str, table: Table, **values: Any) -> str:
    """A page names its files without their folders, since it may be passed on."""
    names = {name: PurePath(name).name for name in table.source.split(", ")}
    notes = table.notes
    for name, short in names.items():
        notes = [note.replace(name, short) for note in notes]
    return _PAGES.get_template(template).render(table=table, source=", ".join(names.values()), notes=notes, **values)
