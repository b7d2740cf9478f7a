"""Whether a text names an entry's keys, by SillyTavern's rules, and in a bounded time."""

import math
import re
import time
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache

import regex

from canonlog.compiler import fold
from canonlog.engine.play.lore.entry import Entry, with_names
from canonlog.engine.text import words

SECONDS_FOR_A_PATTERN, SECONDS_FOR_ALL = 0.05, 0.5

_SLASHED = re.compile(r"/((?:[^\\/]|\\.)+)/([gimsuy]*)", re.DOTALL)
_FLAGS = {"i": regex.IGNORECASE, "m": regex.MULTILINE, "s": regex.DOTALL}
# Each repeat that has a minimum, with the bracket before it if it is of a group.
_REPEAT = re.compile(r"(\)?)(?:\+|{(\d{1,9}))")
_NOT_JAVASCRIPT = re.compile(r"(?<!\\)(?:\\\\)*\(\?[^:=!<]")
_MOST_NODES = 200_000
_INDEXED_LETTERS = 8


def is_pattern(key: str) -> bool:
    """Whether a key is a regular expression, written as in JavaScript: /pattern/flags."""
    return _SLASHED.fullmatch(key) is not None


@lru_cache(maxsize=2000)
def compiled(key: str) -> regex.Pattern[str] | None:
    """Compiles a key that is a pattern. Gives None if it is faulty, or too large."""
    slashed = _SLASHED.fullmatch(key)
    if not slashed or _nodes(slashed[1]) > _MOST_NODES or _NOT_JAVASCRIPT.search(slashed[1]):
        return None
    try:
        return regex.compile(slashed[1], sum({_FLAGS.get(flag, 0) for flag in slashed[2]}))
    except (regex.error, RecursionError, OverflowError, ValueError):
        return None


def _nodes(pattern: str) -> int:
    """A bound on its compiled size. Compiling has no timeout, and writes each minimum out."""
    repeats = [(bool(group), int(least or 1) + 1) for group, least in _REPEAT.findall(pattern)]
    nested = math.prod(least for is_group, least in repeats if is_group)
    return nested * (20 * len(pattern) + sum(least for _, least in repeats))


class KeyIndex:
    """Finds the few entries that a text may name, without trying every key."""

    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self._by_opening: defaultdict[str, list[str]] = defaultdict(list)
        self._always: set[str] = set()
        for entry_id, entry in entries.items():
            for key in entry.keys:
                if is_pattern(key) or with_names(key, {"char": "", "user": ""}) != key:
                    self._always.add(entry_id)
                elif opening := fold(key)[:_INDEXED_LETTERS]:
                    self._by_opening[opening].append(entry_id)
        self._lengths = set(map(len, self._by_opening))

    def candidates(self, text: str) -> set[str]:
        """Gives the IDs of all that it names, among others."""
        text = fold(text)
        parts = {text[at : at + length] for length in self._lengths for at in range(len(text))}
        return self._always.union(*(self._by_opening[i] for i in parts & self._by_opening.keys()))


class KeySearch:
    """Tests entries against texts, for one prompt. `too_slow` gains each pattern that times out."""

    def __init__(self, names: Mapping[str, str], too_slow: set[str]) -> None:
        self._names, self._too_slow = names, too_slow
        self._seconds = SECONDS_FOR_ALL

    def is_named(self, entry: Entry, text: str) -> bool:
        """Whether a text has one of an entry's keys, and passes its secondary keys."""
        if not any(self._found(entry.keys, entry, text)):
            return False
        found = list(self._found(entry.secondary_keys, entry, text))
        some, every = any(found), all(found)
        passes = {"any": some, "all": every, "none": not some, "not_all": not every}
        return not found or passes[entry.logic]

    def _found(self, keys: Iterable[str], entry: Entry, text: str) -> Iterable[bool]:
        for key in keys:
            if is_pattern(key):
                yield self._matches(with_names(key, self._names, _escaped), text)
            else:
                spell = _as_written if entry.case_sensitive else _folded
                yield _has(spell(text), spell(with_names(key, self._names)), entry.whole_words)

    def _matches(self, key: str, text: str) -> bool:
        if self._seconds <= 0 or key in self._too_slow:
            return False
        started = time.process_time()
        try:
            pattern = compiled(key)
            return bool(pattern and pattern.search(text, timeout=SECONDS_FOR_A_PATTERN))
        except TimeoutError:
            self._too_slow.add(key)
            return False
        finally:
            self._seconds -= time.process_time() - started


_folded = lru_cache(maxsize=64)(fold)


def _as_written(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").split())


def _escaped(name: str) -> str:
    return regex.escape(name).replace("/", r"\/")


def _has(text: str, key: str, whole_words: bool) -> bool:
    """A key of several words is found anywhere, as is one in a script that has no spaces."""
    if not key or key not in text:
        return False
    if not whole_words or " " in key:
        return True
    at = -1
    while (at := text.find(key, at + 1)) >= 0:
        before, after = text[max(at - 1, 0) : at], text[at + len(key) : at + len(key) + 1]
        if not (_are_of_one_word(before, key[0]) or _are_of_one_word(key[-1], after)):
            return True
    return False


def _are_of_one_word(left: str, right: str) -> bool:
    return bool(words(left) and words(right)) and len(words(left + right)) == 1
