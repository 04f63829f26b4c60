"""The templates, which escape whatever they are given."""

from pathlib import PurePath
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from emojigraph.reports import plots
from emojigraph.tables.table import Table

_PAGES = Environment(
    loader=PackageLoader("emojigraph.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_PAGES.filters.update(count="{:,}".format, number="{:,.10g}".format, curve=plots.curve)
_PAGES.filters.update(points=lambda share: f"{100 * share:+z.1f}")
_PAGES.tests["picture"] = plots.is_picture
_PAGES.globals.update(map_size=plots.MAP_SIZE, curve_size=plots.CURVE_SIZE)


def page(template: str, table: Table, **values: Any) -> str:
    """A page names its files without their folders, since it may be passed on."""
    names = {name: PurePath(name).name for name in table.source.split(", ")}
    notes = table.notes
    for name, short in names.items():
        notes = [note.replace(name, short) for note in notes]
    return _PAGES.get_template(template).render(table=table, source=", ".join(names.values()), notes=notes, **values)
