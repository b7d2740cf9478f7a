"""Answer `--where` over a world: which entities, how many, how much."""

from collections.abc import Iterator, Sequence
from functools import reduce

from canonlog.compiler import (
    NUMERIC,
    TIMES,
    CheckSpec,
    Fault,
    Field,
    Filter,
    Glob,
    Invalid,
    Number,
    Path,
    Resolver,
    Schema,
    Scope,
    State,
    Value,
    ValueNotation,
    add,
    exact,
    field_at,
    is_number,
    members,
    nfc,
    parse_filters,
    select,
    shaped,
)
from canonlog.engine.store.ledger import Ledger, checked_text, checked_texts
from canonlog.engine.store.queries import Snapshot, as_input_error
from canonlog.engine.store.states import View
from canonlog.engine.text import parse_json, spell_value, value_reader


def ids_where(
    schema: Schema, state: State, glob: Glob, where: Sequence[str | Filter]
) -> Iterator[str]:
    """Yield the IDs that match a glob and meet every condition. Raises a Fault.

    A condition in text is a filter, several joined by `and`, or a check as JSON.
    """
    conditions = [each for written in where for each in _parsed(written)]
    return select(schema, state, glob, conditions, ValueNotation(_read_value, spell_value))


def snapshot_where(
    ledger: Ledger,
    selector: str | None,
    where: Sequence[str],
    at: int | None = None,
    limit: int | None = None,
) -> tuple[Snapshot, int]:
    """Give the entities that meet the conditions, and how many more `limit` left out."""
    with ledger.view(at) as view, as_input_error():
        _, ids = _selected(view, selector, where)
        entities = {i: dict(view.state.entity(i) or {}) for i in ids[:limit]}
        return Snapshot(view.seq, entities), len(ids) - len(entities)


def totals_where(
    ledger: Ledger,
    selector: str | None,
    where: Sequence[str],
    paths: Sequence[str],
    at: int | None = None,
) -> tuple[int, int, dict[str, Number]]:
    """Give the event's number, the count of entities, and the exact sum of each path over them."""
    with ledger.view(at) as view, as_input_error():
        glob, ids = _selected(view, selector, where)
        scope = Scope.of(view.domain.schema, view.state)
        sums: dict[str, Number] = {}
        for written in paths:
            path = Path(tuple(nfc(checked_text(written, "the field")).split(".")))
            field = field_at(scope.schema, glob, path.fields)
            if field and field.kind not in NUMERIC:
                raise Fault("wrong-type", f"{written} is not a number, so it has no sum")
            values = (m for i in ids for r in path.read(scope.about(i)) for m in members(r.value))
            sums[written] = reduce(add, map(exact, filter(is_number, values)), exact(0))
        return view.seq, len(ids), sums


def _selected(view: View, selector: str | None, where: Sequence[str]) -> tuple[Glob, list[str]]:
    glob = Glob(nfc(checked_text(selector or "*", "the selector")))
    if glob.is_one_id:
        glob = Glob(Resolver(view.state)(glob.pattern))
    conditions = checked_texts(where, "a condition")
    return glob, list(ids_where(view.domain.schema, view.state, glob, conditions))


def _parsed(condition: str | Filter) -> Sequence[Filter | CheckSpec]:
    if isinstance(condition, Filter):
        return [condition]
    if not condition.lstrip().startswith("{"):
        return parse_filters(condition)
    try:
        return [shaped(CheckSpec, parse_json(condition))]
    except Invalid as invalid:
        first = invalid.diagnostics[0]
        raise Fault(first.code, first.message, first.help) from None


def _read_value(text: str, field: Field) -> Value:
    try:
        return value_reader(field)(text)
    except Fault as fault:
        if field.kind == "enum":
            raise
        # The reader's own help names the options of an import.
        help = "write it YYYY-MM-DD" if field.kind in TIMES else None
        raise Fault(fault.code, fault.message, help) from None
