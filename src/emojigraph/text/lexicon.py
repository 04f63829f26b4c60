"""Platform emoji codes, text faces and slang: entries that stay whole, and what they mean."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields, replace
from functools import cache, cached_property, lru_cache
from importlib.resources import files

from emojigraph.storage.state import State, pack_strings, unpack_strings

_EMOJI_GROUPS = {"emoji", "face", "weibo", "xiaohongshu", "wechat", "douyin", "bilibili"}


def narrowed(code: str) -> str:
    """`[笑哭]` for `［笑哭］`, as a Chinese keyboard types it."""
    return f"[{code[1:-1]}]" if code[:1] == "［" and code[-1] == "］" else code


@dataclass(frozen=True)
class Entry:
    """One code, face or slang term."""

    text: str
    group: str = "user"
    meaning: str = ""
    english: str = ""
    emoji: str = ""
    """The nearest Unicode emoji."""

    @cached_property
    def is_emoji(self) -> bool:
        """Whether the entry is an emoji, rather than a word: by its group, or by having signs at both ends."""
        return self.group in _EMOJI_GROUPS or not (self.text[0].isalnum() or self.text[-1].isalnum())


@dataclass(frozen=True)
class Lexicon:
    """The built-in lists that are switched on, and the user's own entries, which win over them."""

    own: tuple[Entry, ...] = ()
    built_in: tuple[str, ...] = ("emoticons", "slang")

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """Entries by their text in lower case."""
        listed: Iterable[Entry] = (entry for name in self.built_in for entry in _built_in(name))
        return {entry.text.lower(): entry for entry in (*listed, *self.own)}

    def get(self, text: str) -> Entry | None:
        key = text.lower()
        return self.entries.get(key) or (self.entries.get(narrowed(key)) if "［" in key else None)

    def joined(self, other: "Lexicon") -> "Lexicon":
        """With the other's emojis that this one lacks. Its words would change what a model's features mean."""
        more = tuple(entry for key, entry in other.entries.items() if entry.is_emoji and key not in self.entries)
        return replace(self, own=self.own + more) if more else self

    @cached_property
    def _hash(self) -> int:
        return hash((self.own, self.built_in))

    def __hash__(self) -> int:
        return self._hash

    def state(self) -> State:
        """Every entry, built-in ones too, so that a model reads posts the same way when the lists grow."""
        return State({}, {"entries": pack_strings([part for one in self.entries.values() for part in astuple(one)])})

    @staticmethod
    def restore(state: State) -> "Lexicon":
        return _restored(tuple(unpack_strings(state.arrays["entries"])))


@lru_cache(8)
def _restored(parts: tuple[str, ...]) -> Lexicon:
    """One object for equal lexicons, so that models share a tokenizer at no cost a call."""
    size = len(fields(Entry))
    return Lexicon(tuple(Entry(*parts[i : i + size]) for i in range(0, len(parts), size)), built_in=())


def data_lines(name: str) -> list[str]:
    """The lines of one of the package's data files, less its comments."""
    lines = files(__package__).joinpath("data", name).read_text("utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("# ")]


@cache
def _built_in(name: str) -> list[Entry]:
    return [Entry(*line.split("\t")) for line in data_lines(f"{name}.tsv")[1:]]
