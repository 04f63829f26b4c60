"""What a column's name says of its role."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

TEXT_ROLES = ("text", "title", "reply")
COUNT_ROLES = ("likes", "collects", "comments", "reposts", "followers")
ROLES = (*TEXT_ROLES, *COUNT_ROLES, "author", "time")
_RIVAL_WORDS = {"text": ["time"], "time": [], "comments": ["time", "text", "likes", "signed"]}


@lru_cache(1 << 12)
def plain(name: str) -> str:
    """A column's name without what people vary: case, spaces, separators."""
    return re.sub(r"[\s_./\-\ufeff]+", "", unicodedata.normalize("NFKC", name)).casefold()


def words_in(name: str) -> list[str]:
    """The words of a column's name, in lower case: `authorMeta/name` has three."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.findall(r"[^\W_]+", spaced.casefold())


@cache
def _lists() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("columns.toml").read_text("utf-8"))


@cache
def _names(role: str) -> list[str]:
    return [plain(name) for name in _lists()["names"][role]]


@cache
def _words(*kinds: str) -> re.Pattern[str]:
    return re.compile("|".join(word for kind in kinds for word in _lists()["words"][kind]))


def has_word(name: str, *kinds: str) -> bool:
    """Whether a name has a word from one of the lists in `columns.toml`."""
    return any(map(_words(*kinds).fullmatch, words_in(name)))


def _is_about_another(role: str, name: str) -> bool:
    """Whether a name speaks of a post that is quoted, say, or of the account where the role is the post's."""
    return has_word(name, "elsewhere", *(() if role in ("author", "followers") else ["account"]))


def named_for(role: str, columns: list[str]) -> list[str]:
    """The columns that have one of a role's known names, best first. Those that are nested least come first."""
    names, ranked = _names(role), []
    for column in columns:
        parts = re.split("[./]", column)
        for used in (2, 1):
            name = plain(re.sub(r"\s*[(（].*[)）]$", "", "".join(parts[-used:])))  # as in "Likes (total)"
            # A nested `name` is as often a place's or an app's as an author's.
            if name in names and not (name == "name" and len(parts) > 1):
                if not _is_about_another(role, " ".join(parts[:-used])):
                    ranked.append((max(len(parts) - used, 0), names.index(name), column != role, column))
                break
    return [column for *_, column in sorted(ranked)]


def worded_for(role: str, columns: list[str]) -> list[str]:
    """The columns with a word of a role in their names, and none that speaks against it. The plainest come first."""

    def fits(column: str) -> bool:
        if not has_word(column, role) or _is_about_another(role, column):
            return False
        if role == "author":
            return all(map(_words("author", "of_author", "of_post").fullmatch, words_in(column)))
        if words_in(column)[-1] in ("no", "nr"):  # a running number
            return False
        others = _RIVAL_WORDS.get(role, ["time", "text"])
        return not has_word(column, "not_time" if role == "time" else "not_a_value", *others)

    def rank(column: str) -> tuple[bool, int]:
        return role == "author" and "id" not in words_in(column), len(words_in(column))

    return [] if role in ("title", "reply") else sorted(filter(fits, columns), key=rank)


def is_a_name(cell: str) -> bool:
    """Whether a cell reads as a column's name rather than as a short post."""
    words = _words("text", "of_post", "heading", "author", "time")
    is_identifier = bool(re.fullmatch(r"[A-Za-z]+(_\w+)+|[a-z]+[A-Z][a-z]\w*", cell))
    return is_identifier or all(map(words.fullmatch, words_in(cell)))
