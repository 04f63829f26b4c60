"""What the user says of how to read a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from emojigraph.errors import InputError
from emojigraph.tables.roles.names import ROLES
from emojigraph.tables.values.times import zone_named


class IfPresent(str):
    """A column to use where a table has it, such as one that a model was trained on."""


@dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str | None] = field(default_factory=dict)
    """The column of some roles. None says that a role has none."""
    encoding: str | None = None
    timezone: str | None = None

    @classmethod
    def of(
        cls,
        text: str | None = None,
        columns: Mapping[str, str | None] | None = None,
        encoding: str | None = None,
        timezone: str | None = None,
    ) -> "ReadOptions":
        named = {role: name or None for role, name in (columns or {}).items()} | ({"text": text} if text else {})
        if unknown := [role for role in named if role not in ROLES]:
            raise InputError(f'There is no role "{unknown[0][:100]}". Choose from: {", ".join(ROLES)}.')
        if named.get("text", "") is None:
            raise InputError("Posts need a text. Name its column, as in --column text=NAME.")
        return cls(named, encoding, timezone and zone_named(timezone))

    def for_other_files(self) -> "ReadOptions":
        """They need not name their columns as the first one does."""
        return replace(self, columns={role: name and IfPresent(name) for role, name in self.columns.items()})

    def over(self, usual: "ReadOptions") -> "ReadOptions":
        return ReadOptions({**usual.columns, **self.columns}, self.encoding, self.timezone or usual.timezone)


def roles_in(pairs: list[str]) -> dict[str, str | None]:
    """From `ROLE=NAME`, where no name says that there is no such column."""
    if wrong := [pair for pair in pairs if "=" not in pair]:
        raise InputError(
            f'--column "{wrong[0][:100]}" needs a role and a name, as in likes=hearts, or title= for none.'
        )
    return {role.strip().lower(): name or None for role, _, name in (pair.partition("=") for pair in pairs)}
