"""Find which row gives which entity, and which entity a reference cell means."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain, islice

from canonlog.compiler import Fault, State, bare, fold, name_key, names_of, nearest, show, type_of
from canonlog.engine.errors import InputError
from canonlog.engine.tables.cells import (
    Cell,
    LossyValue,
    UnknownValue,
    members_of,
    null_help,
    spreadsheet_damage,
    text_of,
)
from canonlog.engine.tables.options import ImportOptions, header_key
from canonlog.engine.tables.plan import TablePlan
from canonlog.engine.tables.table import RowPlace, TablePage
from canonlog.engine.tables.targets import id_of
from canonlog.engine.tables.updates import days_in
from canonlog.engine.text import clean_text, read_date

_MAX_SUGGESTIONS = 50
_MAX_CANDIDATES = 2000
_HAS_NUMBER = re.compile(r"[:/]\d")
_LEADING_ZEROS = re.compile(r"(?<![^/])0+(?=\d+(/|$))")


class KeyIndex:
    """The ID of every row. It is made before any is written, so a row may refer to any other."""

    def __init__(self, plans: Sequence[TablePlan], state: State, options: ImportOptions) -> None:
        self._plans = plans
        # The first row with each ID, as one number: a tuple for each would double the memory.
        self._places: dict[str, int] = {}
        # Each page's IDs. They are made once, so that all who keep an ID share one string.
        self._written: dict[tuple[object, ...], list[str]] = {}
        self._known_as: dict[str, str] = {}
        self._helps: dict[tuple[str, tuple[str, ...]], str | None] = {}
        references = (f for plan in plans for f in plan.fields.values() if f.kind == "ref")
        types = [plan.target.type for plan in plans]
        self._referred_to = {name for field in references for name in field.targets or types}
        # The types of which the world had no entity before.
        self.new_types = {name for name in types if not any(state.ids(f"{name}:"))}
        self.aliases: dict[str, str] = {}
        for position, plan in enumerate(plans):
            self._enter(position, plan, state)
        # The faults of keys that a spreadsheet seems to have rewritten.
        self.doubts: dict[str, Fault] = {}
        for plan in plans:
            self._check_keys(plan, state)
        given = {clean_text(old): clean_text(new) for old, new in options.aliases.items()}
        self.aliases = {old: self._aliased(new, state) for old, new in given.items()}

    def ids(self, plan: TablePlan, page: TablePage) -> list[str | None]:
        """List the ID of each row of a page, or None where a part of the key is blank."""
        if (place := (plan.target.table.sheet, *page.numbers[:1])) not in self._written:
            parts = [_key_parts(plan, column, page.columns[column]) for column in plan.target.key]
            keys, id_for = zip(*parts, strict=True), plan.target.id_for
            self._written[place] = [id_for(*key) if all(key) else "" for key in keys]
        return [self._known_as.get(i, i) or None for i in self._written[place]]

    def known_as(self, entity_id: str) -> str:
        """Give the ID of the entity that a key means, which may be spelled otherwise."""
        return self._known_as.get(entity_id, entity_id)

    def place(self, entity_id: str) -> RowPlace | None:
        """Find an entity's first row."""
        if (packed := self._places.get(entity_id)) is None:
            return None
        number, position = divmod(packed, len(self._plans))
        return number, self._plans[position].target.table.sheet

    def resolve(self, text: str, types: tuple[str, ...], state: State) -> str:
        """Give the ID that a reference cell means, or raise a Fault.

        A key goes before a name: track 1979 is not the track called "1979".
        """
        found = self._keyed(text, types, state) or self._named(text, types, state)
        if not found and text.endswith(".0"):  # A column of whole numbers with gaps, from pandas.
            found = self._keyed(text.removesuffix(".0"), types, state)
        if len(found) == 1:
            return found[0]
        if found:
            message = f"{show(text)} could mean {len(found):,} entities"
            raise UnknownValue("ambiguous-object", message, f"write one of {show(found)}")
        message = f"there is no {' or '.join(types) or 'entity'} {show(text)}"
        help = null_help(text) or self._help(text, types, state)
        raise UnknownValue("unknown-object", message, help)

    def _enter(self, position: int, plan: TablePlan, state: State) -> None:
        target = plan.target
        has_peers = target.type not in self.new_types
        keyed, header = plan.fields.get(target.key[0]), target.key_headers[0]
        is_name = keyed.name == "name" if keyed else header_key(header) == target.type
        meets_one = False
        for page in target.table.pages(target.key):
            for number, entity_id in zip(page.numbers, self.ids(plan, page), strict=True):
                if entity_id is None:
                    continue
                if has_peers and is_name and len(target.key) == 1:
                    entity_id = self._namesake(entity_id, state)
                if has_peers and target.is_key_a_guess and not meets_one:
                    meets_one = state.entity(entity_id) is not None
                self._places.setdefault(entity_id, number * len(self._plans) + position)
        if has_peers and target.is_key_a_guess and target.table.size and not meets_one:
            raise InputError(
                f"name the key of {target.table.sheet.label} with --key: its first column, "
                f"{show(header)}, matches no {target.type} that the world has"
            )

    def _check_keys(self, plan: TablePlan, state: State) -> None:
        """A new key may be an old one in another spelling. In an export's own row it surely is."""
        target, sheet, prefix = plan.target, plan.target.table.sheet, f"{plan.target.type}:"
        is_alone = [each.target.type for each in self._plans].count(target.type) == 1
        has_peers = target.type not in self.new_types or not is_alone
        may_be_damaged = any(target.table.profiles[column].may_be_damaged for column in target.key)
        is_coerced = any(map(target.options.coerces, target.key_headers))
        if is_coerced or not (has_peers or may_be_damaged):
            return
        imported = (i for i in self._places if i.startswith(prefix))
        # The IDs are listed only if some new key has a number in it.
        by_form = cache(lambda: _by_form(chain(state.ids(prefix), imported)))
        for page in target.table.pages():
            for row, entity_id in enumerate(self.ids(plan, page)):
                if entity_id is None or state.entity(entity_id) is not None:
                    continue
                alike = {i for form in _forms(entity_id) for i in by_form().get(form, ())}
                alike.discard(entity_id)
                # A table that has both spellings means two things by them.
                others = sorted(i for i in alike if (self.place(i) or (0, None))[1] is not sheet)
                is_exported = target.stamp is not None and page.columns[target.stamp][row]
                if len(others) == 1 and is_exported:
                    self._known_as[entity_id] = others[0]
                elif doubt := _doubt([page.columns[column][row] for column in target.key], others):
                    self.doubts[entity_id] = doubt
        for written, meant in self._known_as.items():
            if written in self._places:
                self._places.setdefault(meant, self._places.pop(written))

    def _namesake(self, entity_id: str, state: State) -> str:
        """A row that is keyed by a name is about the entity that already has that name."""
        if state.entity(entity_id) is None:
            found = _of_types(state.find(name_key(bare(entity_id))), (type_of(entity_id),))
            if len(found) == 1:
                return self._known_as.setdefault(entity_id, found[0])
        return entity_id

    def _aliased(self, text: str, state: State) -> str:
        try:
            return self.resolve(text, tuple(sorted(self._referred_to)), state)
        except Fault as fault:
            help = f": {fault.help}" if fault.help else ""
            raise InputError(f"an alias cannot be given, as {fault.message}{help}") from None

    def _keyed(self, text: str, types: tuple[str, ...], state: State) -> list[str]:
        ids = map(self.known_as, [id_of(name, text) for name in types] or [text])
        return [i for i in ids if i in self._places or state.entity(i) is not None]

    def _named(self, text: str, types: tuple[str, ...], state: State) -> list[str]:
        given = (new for old, new in self.aliases.items() if fold(old) == fold(text))
        found = chain(given, self._names.get(fold(text), ()), state.find(name_key(text)))
        return _of_types(found, types)

    @cached_property
    def _names(self) -> Mapping[str, list[str]]:
        """Made only once a reference turns out not to be a key."""
        names = defaultdict(list)
        for entity_id, name in self._spellings():
            names[fold(name)].append(entity_id)
        return names

    def _spellings(self) -> Iterator[tuple[str, str]]:
        for plan in (plan for plan in self._plans if plan.target.type in self._referred_to):
            naming = {c: f for c, f in plan.fields.items() if f.name in ("name", "aliases")}
            for page in plan.target.table.pages():
                for row, entity_id in enumerate(self.ids(plan, page)):
                    if entity_id:
                        yield entity_id, bare(entity_id)
                        for column, field in naming.items():
                            cell = page.columns[column][row]
                            names = members_of(cell, field) if field.is_many else [cell]
                            yield from ((entity_id, text_of(name)) for name in names if name)

    def _help(self, text: str, types: tuple[str, ...], state: State) -> str | None:
        """One number is no misspelling of another."""
        if (text, types) in self._helps or len(self._helps) >= _MAX_SUGGESTIONS or text.isdigit():
            return self._helps.get((text, types))
        spellings: dict[str, str] = {}
        for start in (text[:2], ""):
            own = (
                (name, i) for name, ids in self._names.items() if name.startswith(fold(start))
                for i in _of_types(ids, types)
            )  # fmt: skip
            spellings.update(islice(own, _MAX_CANDIDATES))
            for prefix in [f"{name}:{start}" for name in types] or [""]:
                for i in islice(state.ids(prefix), _MAX_CANDIDATES):
                    spellings |= dict.fromkeys([bare(i), *names_of(state.entity(i) or {})], i)
        help = None
        if near := nearest(text, spellings):
            meant = bare(spellings[near])
            help = f"did you mean {show(meant)}? If so, add --alias {show(f'{text}={meant}')}"
        return self._helps.setdefault((text, types), help)


def _doubt(key: Sequence[Cell], spellings: Sequence[str]) -> Fault | None:
    if spellings:
        problem = f"may be another spelling of the key of {spellings[0]}, and would double it"
        return LossyValue("/".join(map(text_of, key)), problem, "write the key as it is there")
    return next(filter(None, (spreadsheet_damage(text_of(cell)) for cell in key)), None)


def _of_types(ids: Iterable[str], types: tuple[str, ...]) -> list[str]:
    return sorted({i for i in ids if not types or type_of(i) in types})


def _key_parts(plan: TablePlan, column: int, cells: Sequence[Cell]) -> list[str]:
    """A date gives one ID however it is spelled, and so does 7 when it is saved as 7.0."""
    texts, field = list(map(text_of, cells)), plan.fields.get(column)
    if field and field.kind == "date":
        return [read_date(text, plan.notations[column].date_format) or text for text in texts]
    is_id = header_key(plan.target.table.headers[column]).endswith("id")
    if is_id or (field and field.kind == "int"):
        return [t[:-2] if t.endswith(".0") and t[:-2].isdigit() else t for t in texts]
    return texts


def _by_form(ids: Iterable[str]) -> Mapping[str, list[str]]:
    by_form = defaultdict(list)
    for entity_id in ids:
        for form in _forms(entity_id):
            by_form[form].append(entity_id)
    return by_form


def _forms(entity_id: str) -> set[str]:
    """Give what a key shares with its other spellings: 7 for 007, and a date in ISO 8601."""
    if not _HAS_NUMBER.search(entity_id):
        return set()
    return days_in(key := bare(entity_id)) or {_LEADING_ZEROS.sub("", key)}
