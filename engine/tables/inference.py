"""The domain that some tables imply: types, enums, and references between them."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

from canonlog.compiler import COMMON_FIELDS, Diagnostic, Empty, Field, Kind, Schema, State, fold
from canonlog.engine.tables.cells import text_of
from canonlog.engine.tables.headers import squashed
from canonlog.engine.tables.kinds import (
    enum_values,
    field_name,
    is_code,
    plain_field,
)
from canonlog.engine.tables.notation import ColumnNotation
from canonlog.engine.tables.plan import declared_field
from canonlog.engine.tables.profile import Profile
from canonlog.engine.tables.targets import Target, id_of
from canonlog.engine.text import NULL_HELP

# The share of a column's values that must be keys of a type, with and without a telling header.
_WITH_HEADER, _WITHOUT = 0.5, 0.9
_WIDER: dict[frozenset[str], Kind] = {
    frozenset(("int", "decimal")): "decimal",
    frozenset(("date", "datetime")): "datetime",
}


@dataclass(frozen=True)
class Guess:
    target: Target
    column: int
    field: Field
    # Types among whose keys all its values are, though numbers may be so by chance.
    may_refer_to: tuple[str, ...] = ()

    @property
    def profile(self) -> Profile:
        return self.target.table.profiles[self.column]


def guess_fields(
    targets: Sequence[Target], schema: Schema | None = None, state: State | None = None
) -> list[Guess]:
    """For the columns that `schema` has no field for. They may refer to entities of `state`."""
    known = schema.types if schema else {}
    keys = _Keys(targets, list(known), state or Empty())
    guesses: dict[tuple[str, str], Guess] = {}
    for target in targets:
        declared = known[target.type].fields if target.type in known else None
        for column in target.names:
            name = field_name(target, column)
            if not name or (declared and _is_provided_for(target, column, declared)):
                continue
            guess = _guess(target, column, name, keys)
            guesses[target.type, name] = _merged(guesses.get((target.type, name)), guess)
    return list(guesses.values())


def domain_document(
    targets: Sequence[Target], guesses: Sequence[Guess], base: Mapping[str, Any]
) -> dict[str, Any]:
    """`base`, with the types and fields that it lacks."""
    document = deepcopy(dict(base))
    types = document["types"] = document.get("types") or {}
    for target in targets:
        types[target.type] = types.get(target.type) or {}
    for guess in guesses:
        if guess.field.name not in COMMON_FIELDS:
            spec = types[guess.target.type]
            spec["fields"] = (spec.get("fields") or {}) | {guess.field.name: _spec(guess.field)}
    return document


def widen_enums(document: dict[str, Any], targets: Sequence[Target], schema: Schema) -> None:
    for target in (target for target in targets if target.type in schema.types):
        for column in target.names:
            field = declared_field(target, column, schema.types[target.type].fields)
            profile = target.table.profiles[column]
            if field and field.kind == "enum" and not field.is_many and profile.is_fully_sampled:
                values = document["types"][target.type]["fields"][field.name]["values"]
                if all(isinstance(value, str) for value in values):
                    known = set(map(fold, values))
                    values += {fold(v): v for v in profile.sample if fold(v) not in known}.values()


def doubts(guesses: Sequence[Guess]) -> Iterator[Diagnostic]:
    """Columns that were probably meant to be of another kind."""
    for guess in guesses:
        notation = ColumnNotation(guess.target.table, guess.column, guess.target.options)
        field, profile = guess.field, guess.profile
        if guess.column in guess.target.key or is_code(field.name):
            continue
        is_text = field.kind in ("text", "enum") and not profile.numbers.has_codes
        for kind, fit in (("number", profile.as_numbers), ("date", profile.as_dates)):
            if is_text and fit.first_miss and fit.hits >= fit.misses:
                problem = f"is not a {kind}, so the whole column is taken for text"
                yield notation.remark("assumed", fit.first_miss, problem, NULL_HELP)


def _is_provided_for(target: Target, column: int, declared: Mapping[str, Field]) -> bool:
    is_the_id = target.key == (column,) or squashed(target.names[column]) == "id"
    return is_the_id or declared_field(target, column, declared) is not None


def _guess(target: Target, column: int, name: str, keys: "_Keys") -> Guess:
    if name in COMMON_FIELDS:
        return Guess(target, column, COMMON_FIELDS[name])
    field, profile = plain_field(target, column, name), target.table.profiles[column]
    if target.key == (column,) or field.is_many or field.kind not in ("text", "int"):
        return Guess(target, column, field)
    shares = keys.shares(list(profile.sample))
    named = [t for t in shares if keys.is_named_by(name, t) and shares[t] >= _WITH_HEADER]
    likely = [t for t in shares if shares[t] >= _WITHOUT]
    is_telling = len(likely) == 1 and len(profile.sample) > 1 and not profile.as_numbers.hits
    if found := sorted(named, key=len, reverse=True) or (likely if is_telling else []):
        return Guess(target, column, replace(field, kind="ref", targets=(found[0],)))
    if field.kind == "text" and not is_code(name) and (values := enum_values(profile)):
        return Guess(target, column, replace(field, kind="enum", values=values))
    is_pointer = name.endswith(("_id", "_to", "_by", "_of"))
    return Guess(target, column, field, tuple(t for t in likely if is_pointer and shares[t] == 1))


def _merged(earlier: Guess | None, later: Guess) -> Guess:
    """Of two tables of one type, the field that holds the cells of both."""
    if earlier is None or not earlier.profile.filled:
        return later
    a, b = earlier.field, later.field
    if a == b or not later.profile.filled:
        return earlier
    if a.kind == b.kind == "enum":
        return replace(earlier, field=replace(a, values=tuple(sorted({*a.values, *b.values}))))
    kind = _WIDER.get(frozenset((a.kind, b.kind)), "text")
    is_list = a.is_many or b.is_many
    return replace(
        earlier, field=Field(a.name, kind, is_many=is_list, is_ordered=is_list, nullable=True)
    )


def _spec(field: Field) -> dict[str, Any]:
    spec: dict[str, Any] = (
        {"type": field.collection, "of": field.kind} if field.is_many else {"type": field.kind}
    )
    if field.targets:
        spec["to"] = field.targets[0]
    if field.values:
        spec["values"] = list(field.values)
    return spec | {"nullable": True} if field.nullable else spec


class _Keys:
    """Which of the sampled values are keys, of the tables or of a world."""

    def __init__(self, targets: Sequence[Target], known: list[str], state: State) -> None:
        self._known = known
        self._state = state
        sampled = {text for t in targets for p in t.table.profiles for text in p.sample}
        self._found: dict[str, set[str]] = {name: set() for name in known}
        self._headers: dict[str, str] = {}
        for target in (target for target in targets if len(target.key) == 1):
            found = self._found.setdefault(target.type, set())
            self._headers[target.type] = squashed(target.key_headers[0])
            for page in target.table.pages():
                found |= sampled.intersection(map(text_of, page.columns[target.key[0]]))

    def shares(self, texts: list[str]) -> dict[str, float]:
        return {t: sum(self._has(t, x) for x in texts) / len(texts) for t in self._found if texts}

    def is_named_by(self, name: str, entity_type: str) -> bool:
        if squashed(name) == self._headers.get(entity_type) != "id":
            return True
        return f"_{name}".removesuffix("_id").endswith(f"_{entity_type}")

    def _has(self, entity_type: str, text: str) -> bool:
        if text in self._found[entity_type]:
            return True
        is_known = entity_type in self._known
        return is_known and self._state.entity(id_of(entity_type, text)) is not None
