"""Infer the domain that tables imply: types, enums, and references between them."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

from canonlog.compiler import (
    COMMON_FIELDS,
    NUMERIC,
    Diagnostic,
    Domain,
    Empty,
    Field,
    Kind,
    State,
    fold,
)
from canonlog.engine.errors import InputError
from canonlog.engine.tables.cells import text_of
from canonlog.engine.tables.nested import KnownTypes
from canonlog.engine.tables.notation import NotationFinder
from canonlog.engine.tables.options import header_key
from canonlog.engine.tables.plan import declared_field, field_name, is_code, plain_field
from canonlog.engine.tables.profile import ColumnProfile
from canonlog.engine.tables.table import Table, reading_warnings
from canonlog.engine.tables.targets import ImportTarget, id_of
from canonlog.engine.text import NULL_HELP, load_domain

# The share of a column's values that must be keys of a type, with and without a telling header.
_WITH_HEADER, _WITHOUT = 0.5, 0.9
_MAX_ENUM_VALUES = 12
_ROWS_PER_ENUM_VALUE = 10
_WIDER: dict[frozenset[str], Kind] = {
    frozenset(("int", "decimal")): "decimal",
    frozenset(("date", "datetime")): "datetime",
}
_BARE = re.compile(r"(?!(true|false|null)$)[a-z_][\w-]*( [\w-]+)*", re.IGNORECASE | re.ASCII)
_ROWS_TO_SUGGEST_UNIQUE = 20


@dataclass(frozen=True)
class InferredDomain:
    """A domain as data, and as YAML to edit, with warnings of what was assumed."""

    document: dict[str, Any]
    text: str
    diagnostics: tuple[Diagnostic, ...]


def infer_domain(tables: Sequence[Table], targets: Sequence[ImportTarget]) -> InferredDomain:
    """Infer a whole domain from tables."""
    if not any(target.table.size for target in targets):
        labels = ", ".join(table.sheet.label for table in tables)
        raise InputError(f"{labels} has no rows from which to infer a domain")
    guesses = _guess_fields(targets, {}, Empty())
    document = _domain_document(targets, guesses, {"name": "inferred"})
    diagnostics = (*reading_warnings(tables), *_doubts(guesses))
    return InferredDomain(document, _domain_text(document, targets, guesses), diagnostics)


def extend_domain(
    targets: Sequence[ImportTarget], domain: Domain, state: State
) -> tuple[Domain | None, list[Diagnostic]]:
    """Give the domain with all that the tables need, or None if it has that, and warnings."""
    known = {name: each.fields for name, each in domain.schema.types.items()}
    guesses = _guess_fields(targets, known, state)
    document = _domain_document(targets, guesses, domain.document)
    _widen_enums(document, targets, known)
    if document == domain.document:
        return None, []
    return load_domain(document)[0], list(_doubts(guesses))


@dataclass(frozen=True)
class _FieldGuess:
    target: ImportTarget
    column: int
    field: Field
    # Types among whose keys all its values are, though numbers may be so by chance.
    may_refer_to: tuple[str, ...] = ()

    @property
    def profile(self) -> ColumnProfile:
        return self.target.table.profiles[self.column]


def _guess_fields(
    targets: Sequence[ImportTarget], known: KnownTypes, state: State
) -> list[_FieldGuess]:
    """For the columns that have no `known` field. They may refer to entities of `state`."""
    keys = _Keys(targets, known, state)
    guesses: dict[tuple[str, str], _FieldGuess] = {}
    for target in targets:
        declared = known.get(target.type)
        for column in target.names:
            name = field_name(target, column)
            is_the_id = target.key == (column,) or header_key(target.names[column]) == "id"
            if not name or (declared and (is_the_id or declared_field(target, column, declared))):
                continue
            guess = _guess(target, column, name, keys)
            guesses[target.type, name] = _merged(guesses.get((target.type, name)), guess)
    return list(guesses.values())


def _domain_document(
    targets: Sequence[ImportTarget], guesses: Sequence[_FieldGuess], base: Mapping[str, Any]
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


def _widen_enums(
    document: dict[str, Any], targets: Sequence[ImportTarget], known: KnownTypes
) -> None:
    for target in (target for target in targets if target.type in known):
        for column in target.names:
            field = declared_field(target, column, known[target.type])
            profile = target.table.profiles[column]
            if field and field.kind == "enum" and not field.is_many and profile.is_fully_sampled:
                values = document["types"][target.type]["fields"][field.name]["values"]
                if all(isinstance(value, str) for value in values):
                    had = set(map(fold, values))
                    values += {fold(v): v for v in profile.sample if fold(v) not in had}.values()


def _doubts(guesses: Sequence[_FieldGuess]) -> Iterator[Diagnostic]:
    """Columns that were probably meant to be of another kind."""
    for guess in guesses:
        notation = NotationFinder(guess.target.table, guess.column, guess.target.options)
        field, profile = guess.field, guess.profile
        if guess.column in guess.target.key or is_code(field.name):
            continue
        is_text = field.kind in ("text", "enum") and not profile.numbers.has_codes
        for kind, fit in (("number", profile.numbers), ("date", profile.dates)):
            if is_text and fit.first_miss and fit.hits >= fit.misses:
                problem = f"is not a {kind}, so the whole column is taken for text"
                yield notation.warning(fit.first_miss, problem, NULL_HELP)


def _guess(target: ImportTarget, column: int, name: str, keys: "_Keys") -> _FieldGuess:
    if name in COMMON_FIELDS:
        return _FieldGuess(target, column, COMMON_FIELDS[name])
    field, profile = plain_field(target, column, name), target.table.profiles[column]
    is_its_own = target.key == (column,) or column == target.position
    if is_its_own or field.is_many or field.kind not in ("text", "int"):
        return _FieldGuess(target, column, field)
    shares = keys.shares(list(profile.sample))
    named = [t for t in shares if keys.is_named_by(name, t) and shares[t] >= _WITH_HEADER]
    likely = [t for t in shares if shares[t] >= _WITHOUT]
    is_telling = len(likely) == 1 and len(profile.sample) > 1 and not profile.numbers.hits
    if found := sorted(named, key=len, reverse=True) or (likely if is_telling else []):
        return _FieldGuess(target, column, replace(field, kind="ref", targets=(found[0],)))
    if field.kind == "text" and not is_code(name) and (values := _enum_values(profile)):
        return _FieldGuess(target, column, replace(field, kind="enum", values=values))
    is_pointer = name.endswith(("_id", "_to", "_by", "_of"))
    may_refer_to = tuple(t for t in likely if is_pointer and shares[t] == 1)
    return _FieldGuess(target, column, field, may_refer_to)


def _enum_values(profile: ColumnProfile) -> tuple[str, ...]:
    """A few values, each many times over, and no two of them spellings of one."""
    values = tuple(sorted(profile.sample))
    is_few = 2 <= len(values) <= min(_MAX_ENUM_VALUES, profile.filled // _ROWS_PER_ENUM_VALUE)
    are_labels = all(len(value) <= 40 and value.isprintable() for value in values)
    return values if is_few and are_labels and len(set(map(fold, values))) == len(values) else ()


def _merged(earlier: _FieldGuess | None, later: _FieldGuess) -> _FieldGuess:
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
    wider = Field(a.name, kind, is_many=is_list, is_ordered=is_list, nullable=True)
    return replace(earlier, field=wider)


def _spec(field: Field) -> dict[str, Any]:
    spec: dict[str, Any] = {"type": field.kind}
    if field.is_many:
        spec = {"type": field.collection, "of": field.kind}
    if field.targets:
        spec["to"] = field.targets[0]
    if field.values:
        spec["values"] = list(field.values)
    return spec | {"nullable": True} if field.nullable else spec


class _Keys:
    """Which of the sampled values are keys, of the tables or of a world."""

    def __init__(self, targets: Sequence[ImportTarget], known: KnownTypes, state: State) -> None:
        self._known = known
        self._state = state
        sampled = {text for t in targets for p in t.table.profiles for text in p.sample}
        self._found: dict[str, set[str]] = {name: set() for name in known}
        self._headers: dict[str, str] = {}
        for target in (target for target in targets if len(target.key) == 1):
            found = self._found.setdefault(target.type, set())
            self._headers[target.type] = header_key(target.key_headers[0])
            found |= sampled.intersection(map(text_of, target.table.cells(target.key[0])))

    def shares(self, texts: list[str]) -> dict[str, float]:
        return {t: sum(self._has(t, x) for x in texts) / len(texts) for t in self._found if texts}

    def is_named_by(self, name: str, entity_type: str) -> bool:
        if header_key(name) == self._headers.get(entity_type) != "id":
            return True
        return f"_{name}".removesuffix("_id").endswith(f"_{entity_type}")

    def _has(self, entity_type: str, text: str) -> bool:
        if text in self._found[entity_type]:
            return True
        is_known = entity_type in self._known
        return is_known and self._state.entity(id_of(entity_type, text)) is not None


def _domain_text(
    document: dict[str, Any], targets: Sequence[ImportTarget], guesses: Sequence[_FieldGuess]
) -> str:
    """Write the domain as YAML, with the rules that the data suggests as comments."""
    lines = [f"name: {_flow(document['name'])}", "", "types:"]
    hints = {(g.target.type, g.field.name): g.may_refer_to for g in guesses}
    for name, spec in document["types"].items():
        for target in (target for target in targets if target.type == name):
            source, key = _flow(target.table.sheet.label), _flow(target.key_headers)
            lines.append(f"  # {source}: {target.table.size:,} rows, keyed by {key}")
        lines += [f"  {_flow(name)}:", "    fields:"] if spec else [f"  {_flow(name)}: {{}}"]
        for field, field_spec in spec.get("fields", {}).items():
            types = hints[name, field]
            which = ", ".join(types) if len(types) <= 3 else "several types"
            hint = f"  # or a ref? Its values are all keys of {which}" if types else ""
            lines.append(f"      {_flow(field)}: {_flow(field_spec)}{hint}")
    lines += ["", "# Every row keeps these rules. Take the # off those that must always hold."]
    lines.append("constraints:")
    for guess in guesses:
        if sum(target.type == guess.target.type for target in targets) == 1:
            for rule_id, words, check in _suggestions(guess):
                lines += [f"#  - id: {_flow(rule_id)}", f"#    rule: {_flow(words)}"]
                lines.append(f"#    check: {_flow(check)}")
    return "\n".join(lines) + "\n"


def _suggestions(guess: _FieldGuess) -> Iterator[tuple[str, str, dict[str, Any]]]:
    target, field, profile = guess.target, guess.field, guess.profile
    if guess.column in target.key or not profile.filled:
        return
    stem, about = f"{target.type}-{field.name}", {"object": f"{target.type}:*", "field": field.name}
    if profile.filled == target.table.size and not profile.no_value_mark:
        words = f"Each {target.type} has its {field.name}"
        yield f"{stem}-required", words, {"type": "exists", **about}
    if field.kind in NUMERIC and not profile.numbers.has_negatives:
        words = f"No {target.type} has a negative {field.name}"
        yield f"{stem}-not-negative", words, {"type": "range", **about, "min": 0}
    if field.kind == "text" and _ROWS_TO_SUGGEST_UNIQUE <= profile.filled == len(profile.sample):
        words = f"Each {target.type} has a {field.name} of its own"
        yield f"{stem}-unique", words, {"type": "unique", **about}


def _flow(data: Any) -> str:
    if isinstance(data, dict):
        return "{" + ", ".join(f"{key}: {_flow(value)}" for key, value in data.items()) + "}"
    if isinstance(data, list):
        return "[" + ", ".join(map(_flow, data)) + "]"
    if isinstance(data, str) and _BARE.fullmatch(data):
        return data
    return json.dumps(data, ensure_ascii=not str(data).isprintable())
