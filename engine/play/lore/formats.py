"""Read character cards (V1, V2, V3), their lorebooks, and SillyTavern's world info as entries.

The shapes are lax, as the files are: a key may be missing or null, and unknown ones are ignored.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, ConfigDict, Field, model_validator

from canonlog.compiler import Diagnostic, Invalid, Shape, mistake, shaped, show, slug_of
from canonlog.engine.errors import InputError
from canonlog.engine.play.lore.entry import LOGICS, Entry, with_names
from canonlog.engine.play.lore.keys import compiled, is_pattern
from canonlog.engine.text import file_label, read_card_file

MOST_ENTRIES = 20_000

_DECORATOR = re.compile(r"\s*(@@@?)([a-z_]+)[ \t]*([^\n]*)\n?")
_PATTERN_SIGNS = re.compile(r"[|\\[*+^$]|\(\?")
_LOGIC_OF_A_DECORATOR = {"additional_keys": "any", "exclude_keys": "none"}


def _listed(keys: Any) -> Any:
    """Some editors keep keys as they were typed, with commas."""
    return ([keys] if is_pattern(keys) else keys.split(",")) if isinstance(keys, str) else keys


def _either(default: Any, *names: str) -> Any:
    return Field(default, validation_alias=AliasChoices(*names))


_Keys = Annotated[list[str | None], BeforeValidator(_listed)]


class _Lax(Shape):
    model_config = ConfigDict(
        extra="ignore", strict=False, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _flattened(cls, data: Any) -> Any:
        """In a card, SillyTavern keeps its own settings under `extensions`."""
        if not isinstance(data, dict):
            return data
        more = data.get("extensions") if cls is _Entry else None
        pairs = [*(more.items() if isinstance(more, dict) else ()), *data.items()]
        given = ((key, value) for key, value in pairs if value is not None and value != "")
        return {k: v.replace("\r\n", "\n") if isinstance(v, str) else v for k, v in given}


class _Entry(_Lax):
    uid: str | None = _either(None, "uid", "id")
    title: str = _either("", "comment", "name")
    content: str = ""
    keys: _Keys = _either([], "keys", "key")
    secondary_keys: _Keys = _either([], "secondary_keys", "keysecondary")
    selective: bool | None = None
    logic: int | None = Field(None, alias="selectiveLogic", ge=0, lt=len(LOGICS))
    enabled: bool = True
    disable: bool = False
    constant: bool = False
    use_regex: bool = False
    case_sensitive: bool = _either(False, "case_sensitive", "caseSensitive")
    whole_words: bool = _either(True, "match_whole_words", "matchWholeWords")
    scan_depth: int | None = _either(None, "scan_depth", "scanDepth")
    order: float = _either(100, "insertion_order", "order")
    priority: float | None = None
    exclude_recursion: bool = _either(False, "exclude_recursion", "excludeRecursion")
    prevent_recursion: bool = _either(False, "prevent_recursion", "preventRecursion")
    delay_until_recursion: float = _either(0, "delay_until_recursion", "delayUntilRecursion")
    probability: float = 100
    use_probability: bool = Field(True, alias="useProbability")
    stamp: str | None = Field(None, alias="canonlog_stamp")
    # These are only reported.
    group: Any = None
    sticky: Any = None
    cooldown: Any = None
    delay: Any = None
    vectorized: Any = None


class _Book(_Lax):
    name: str = ""
    scan_depth: int = 2
    recursive_scanning: bool = True
    entries: Annotated[
        list[_Entry], BeforeValidator(lambda e: list(e.values()) if isinstance(e, dict) else e)
    ] = Field([], max_length=MOST_ENTRIES)


class Card(_Lax):
    """The parts of a character card that are used."""

    name: str
    nickname: str = ""
    description: str = ""
    personality: str = ""
    scenario: str = ""
    first_mes: str = ""
    alternate_greetings: list[str] = Field(default_factory=list)
    mes_example: str = ""
    system_prompt: str = ""
    post_history_instructions: str = ""
    creator_notes: str = _either("", "creator_notes", "creatorcomment")
    character_book: _Book | None = None


@dataclass
class LoreFile:
    """A file's entries, each under a name that is its own within the file, and its card if any."""

    file: str
    name: str
    card: Card | None = None
    entries: dict[str, Entry] = field(default_factory=dict)
    # Of the entries that an export wrote.
    stamps: dict[str, str] = field(default_factory=dict)
    warnings: list[Diagnostic] = field(default_factory=list)
    _unused: Counter[str] = field(default_factory=Counter)

    @classmethod
    def read(cls, path: Path, greeting: int = 0) -> "LoreFile":
        """Reads a file, with one of a card's greetings. Raises InputError."""
        document, file = read_card_file(path), file_label(path)
        data = document.get("data", document) if "spec" in document else document
        try:
            if isinstance(data, dict) and "entries" in data:
                card, book = None, shaped(_Book, data)
            elif (card := shaped(Card, data)).name.strip():
                book = card.character_book or shaped(_Book, {})
            else:
                raise mistake(("name",), "the card has no name")
        except Invalid as invalid:
            found = (replace(each, file=file) for each in invalid.diagnostics)
            raise InputError(f"{file} cannot be used as a card or a lorebook", found) from None
        read = cls(file, " ".join((card.name if card else book.name or path.stem).split()), card)
        read._add_book(book)
        if card:
            read._add_card(card, greeting)
        return read

    def _add_card(self, card: Card, greeting: int) -> None:
        greetings = [card.first_mes, *card.alternate_greetings]
        if not 0 <= greeting < len(greetings):
            raise InputError(f"{self.file} has the greetings 0 to {len(greetings) - 1}")
        called = card.nickname.strip() or self.name
        own = Entry(keys=tuple(dict.fromkeys([self.name, called])), order=0, named_in="story")
        personality = card.personality and f"Personality: {card.personality}"
        example = re.sub("(?i)<START>", "", card.mes_example)
        for part, heading, text, entry in (
            ("card", "{{char}}", f"{card.description}\n{personality}", own),
            ("scenario", "How {{user}} meets {{char}}", card.scenario, own),
            (
                "examples",
                "How {{char}} talks, in unreal scenes",
                example,
                replace(own, priority=-1),
            ),
            ("system-prompt", "", card.system_prompt, replace(own, enabled=False)),
            ("last-prompt", "", card.post_history_instructions, replace(own, enabled=False)),
        ):
            if text.strip() or part == "card":
                content = text.strip() and f"{heading}: {text.strip()}".removeprefix(": ")
                self.entries[part] = replace(entry, title=part, content=content, about="")
        self.entries["card"] = replace(self.entries["card"], greeting=greetings[greeting].strip())
        self.entries = {part: _named(entry, called) for part, entry in self.entries.items()}
        if card.system_prompt.strip() or card.post_history_instructions.strip():
            help = "the referee and the narrator keep their own directions"
            self._warn("the card's prompts are stored as disabled entries", help)

    def _add_book(self, book: _Book) -> None:
        for number, written in enumerate(book.entries):
            uid = slug_of(written.uid or "") if (written.uid or "").isdecimal() else str(number)
            while uid in self.entries:
                uid += "b"
            entry = self.entries[uid] = self._decorated(self._entry(written, book))
            self.stamps |= {uid: written.stamp} if written.stamp else {}
            for key in filter(is_pattern, (*entry.keys, *entry.secondary_keys)):
                if not compiled(key):
                    self._warn(f"the key {show(key)} is faulty or too large, and never matches")
        if self._unused:
            listed = (f"{name} ({count})" for name, count in self._unused.most_common(10))
            help = "those entries come in whenever their keys are named"
            self._warn(f"some entries' settings have no effect: {', '.join(listed)}", help)

    def _entry(self, written: _Entry, book: _Book) -> Entry:
        chance = written.probability if written.use_probability else 100
        unused = ("group", "sticky", "cooldown", "delay", "vectorized")
        self._unused.update(name for name in unused if getattr(written, name))
        self._unused.update(["probability"] * (0 < chance < 100))
        # SillyTavern says `use_regex` of every entry, and means only the keys between slashes.
        is_tavern = written.logic is not None
        is_selective = is_tavern if written.selective is None else written.selective
        of_lore = "lore" if written.delay_until_recursion else "either"

        def keys(given: list[str | None]) -> Iterator[str]:
            for key in filter(None, ((each or "").strip() for each in given)):
                is_bare = written.use_regex and not is_tavern and not is_pattern(key)
                flags, escaped = "i" * (not written.case_sensitive), key.replace("/", r"\/")
                yield f"/{escaped}/{flags}" if is_bare and _PATTERN_SIGNS.search(key) else key

        return Entry(
            title=written.title,
            content=written.content,
            enabled=written.enabled and not written.disable and chance > 0,
            constant=written.constant,
            keys=tuple(keys(written.keys)),
            secondary_keys=tuple(keys(written.secondary_keys if is_selective else [])),
            logic=LOGICS[written.logic or 0],
            case_sensitive=written.case_sensitive,
            whole_words=written.whole_words,
            scan_depth=book.scan_depth if written.scan_depth is None else written.scan_depth,
            leads_on=book.recursive_scanning and not written.prevent_recursion,
            named_in="story" if written.exclude_recursion else of_lore,
            order=written.order,
            priority=written.priority,
        )

    def _decorated(self, entry: Entry) -> Entry:
        """Takes the @@ lines off the top. One with @@@ counts only if the last had no effect."""
        given: dict[str, str] = {}
        at, was_known = 0, False
        while line := _DECORATOR.match(entry.content, at):
            at, (mark, name, value) = line.end(), line.groups()
            if mark == "@@" or not was_known:
                given.setdefault(name, value.strip())
                was_known = name == "dont_activate" or _with(entry, name, value.strip()) is not None
        entry = replace(entry, content=entry.content[at:].strip())
        if given.pop("dont_activate", None) is not None and "activate" not in given:
            entry = replace(entry, enabled=False)
        for name, value in given.items():
            changed = _with(entry, name, value)
            self._unused.update([] if changed else [f"@@{name}"])
            entry = changed or entry
        return entry

    def _warn(self, message: str, help: str | None = None) -> None:
        found = Diagnostic("skipped", message, severity="warning", help=help, file=self.file)
        self.warnings.append(found)


def _with(entry: Entry, decorator: str, value: str) -> Entry | None:
    """Gives an entry under a decorator, or None if that has no effect here."""
    match decorator:
        case "when":
            return replace(entry, when=value)
        case "secret":
            return replace(entry, secret=value.lower() != "false")
        case "activate":
            return replace(entry, constant=True)
        case "scan_depth" if re.fullmatch("[0-9]{1,4}", value):
            return replace(entry, scan_depth=int(value))
        case "additional_keys" | "exclude_keys" if not entry.secondary_keys:
            keys = tuple(filter(None, map(str.strip, _listed(value))))
            return replace(entry, secondary_keys=keys, logic=_LOGIC_OF_A_DECORATOR[decorator])
    return None


def _named(entry: Entry, name: str) -> Entry:
    """Fills in {{char}}. A key keeps its macro if it is a pattern, where a name needs escaping."""

    def named(text: str) -> str:
        return text if is_pattern(text) else with_names(text, {"char": name})

    return replace(
        entry,
        content=named(entry.content),
        greeting=entry.greeting and named(entry.greeting),
        keys=tuple(map(named, entry.keys)),
        secondary_keys=tuple(map(named, entry.secondary_keys)),
    )
