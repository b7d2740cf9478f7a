"""Entity IDs (`type:name`), the globs that select them, and the names of types and fields."""

import fnmatch
import re
from dataclasses import dataclass
from functools import cached_property

from canonlog.compiler.diagnostics import Fault
from canonlog.compiler.values import nfc, show

MAX_ID_LENGTH = 200

_CONTROL = r"\x00-\x1f\x7f-\x9f\u2028\u2029"
_NAME = rf"[^\s:.*?${_CONTROL}][^\s:.*?{_CONTROL}]*"
_ID = re.compile(rf"{_NAME}:(?!\s)[^*?{_CONTROL}]+(?<!\s)")


def is_id(text: object) -> bool:
    return isinstance(text, str) and len(text) <= MAX_ID_LENGTH and bool(_ID.fullmatch(text))


def is_name(text: str) -> bool:
    """Whether `text` can name a type or a field."""
    return len(text) <= MAX_ID_LENGTH and bool(re.fullmatch(_NAME, text))


def checked_id(text: str) -> str:
    if not is_id(text):
        raise Fault(
            "schema",
            f"{show(text)} is not an ID",
            f"write type:name, without * or ?, in at most {MAX_ID_LENGTH} characters",
        )
    return nfc(text)


def type_of(entity_id: str) -> str:
    return entity_id.partition(":")[0]


def bare(entity_id: str) -> str:
    return entity_id.partition(":")[2]


@dataclass(frozen=True)
class Glob:
    """An ID in which `*` stands for any characters, and `?` for one."""

    pattern: str

    @cached_property
    def prefix(self) -> str:
        """What every match starts with."""
        return re.split(r"[*?]", self.pattern, maxsplit=1)[0]

    @cached_property
    def is_one_id(self) -> bool:
        return self.prefix == self.pattern

    def matches(self, entity_id: str) -> bool:
        return self._regex.match(entity_id) is not None

    def may_match_type(self, name: str) -> bool:
        if ":" in self.pattern:
            return Glob(type_of(self.pattern)).matches(name)
        return f"{name}:".startswith(self.prefix)

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        return re.compile(fnmatch.translate(self.pattern.replace("[", "[[]")))
