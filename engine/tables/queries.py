"""Questions that an analyst asks of a world: which rows, how many, how much."""

from collections.abc import Sequence
from functools import reduce

from canonlog.compiler import (
    NUMERIC,
    Fault,
    Glob,
    Number,
    Path,
    Resolver,
    Scope,
    add,
    exact,
    field_at,
    is_number,
    members,
    nfc,
)
from canonlog.engine.store import (
    Ledger,
    Snapshot,
    View,
    as_input_error,
    checked_text,
    checked_texts,
)
from canonlog.engine.tables.selection import parse_conditions, select


def snapshot_where(
    ledger: Ledger,
    selector: str | None,
    where: Sequence[str],
    at: int | None = None,
    limit: int | None = None,
) -> tuple[Snapshot, int]:
    """Also how many entities `limit` left out."""
    with ledger.view(at) as view, as_input_error():
        _, ids = _selected(view, selector, where)
        entities = {i: dict(view.state.entity(i) or {}) for i in ids[:limit]}
        return Snapshot(view.seq, entities), len(ids) - len(entities)


def totals(
    ledger: Ledger,
    selector: str | None,
    where: Sequence[str],
    paths: Sequence[str],
    at: int | None = None,
) -> tuple[int, int, dict[str, Number]]:
    """The event, the number of entities, and the exact sum of each path over them."""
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
    conditions = parse_conditions(checked_texts(where, "a condition"))
    return glob, list(select(view.domain.schema, view.state, glob, conditions))
