"""Put new names where old ones stand as whole words, unless they are part of another's."""

import re
from collections.abc import Container, Iterable, Mapping

from canonlog.compiler import Value, nfc
from canonlog.engine.text import words


class Respelling:
    def __init__(
        self, new_for: Mapping[str, str], others: Iterable[str] = (), common: Container[str] = ()
    ) -> None:
        """A name that is a `common` word too, such as Will, is left where a sentence starts."""
        self._common = common
        self._new = {nfc(old): new for old, new in new_for.items() if old.strip()}
        names = map(nfc, (*others, *new_for.values()))
        self._new |= {name: name for name in names if any(old in name for old in self._new)}
        longest_first = sorted(self._new, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def __call__(self, value: Value) -> Value:
        if isinstance(value, list):
            return list(map(self, value))
        if not isinstance(value, str):
            return value
        respelled = self._pattern.sub(self._replacement, nfc(value))
        return value if respelled == nfc(value) else respelled

    def _replacement(self, found: re.Match[str]) -> str:
        is_whole = not any(_is_inside_a_word(found.string, edge) for edge in found.span())
        is_doubtful = found[0].lower() in self._common and _starts_a_sentence(found)
        return self._new[found[0]] if is_whole and not is_doubtful else found[0]


def _starts_a_sentence(found: re.Match[str]) -> bool:
    return found.string[: found.start()].rstrip(" ")[-1:] in '.!?…:\n"“‘«—'


def _is_inside_a_word(text: str, index: int) -> bool:
    sides = text[max(index - 1, 0) : index], text[index : index + 1]
    return all(map(words, sides)) and len(words("".join(sides))) == 1
