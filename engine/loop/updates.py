"""A change to many entities: the model says which and what, and code lists them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any, Literal

from canonlog.compiler.diagnostics import Diagnostic, Fault, located
from canonlog.compiler.documents import MAX_VALUES, Shape, shaped
from canonlog.compiler.fields import NUMERIC, Field
from canonlog.compiler.ids import Glob
from canonlog.compiler.schema import Schema
from canonlog.compiler.state import State
from canonlog.compiler.values import Value, exact, is_number, multiply, show
from canonlog.engine.tables.report import Causes
from canonlog.engine.tables.selection import Comparison, select
from canonlog.engine.tables.spelling import spelled

KEY = "updates"
MAX_CHANGES = MAX_VALUES // 8

_SAMPLE = 5
_ROUNDING = Context(prec=1000, rounding=ROUND_HALF_UP)


class _Condition(Shape):
    field: str
    op: Literal["=", "!=", "<", "<=", ">", ">=", "~"] = "="
    value: Any


class _Edit(Shape):
    field: str
    op: Literal["set", "append", "remove", "add", "multiply"] = "set"
    to: Any


class _Update(Shape):
    type: str
    where: list[_Condition]
    changes: list[_Edit] = []  # noqa: RUF012 - pydantic copies its defaults.
    delete: bool = False


class _Reply(Shape):
    updates: list[_Update]


@dataclass(frozen=True)
class Selection:
    type: str
    where: tuple[Comparison, ...]
    ids: tuple[str, ...]

    @property
    def words(self) -> str:
        return f"{self.type}:* where {' and '.join(map(str, self.where))}".removesuffix(" where ")

    def to_json(self) -> dict[str, Any]:
        where = [{"field": c.path, "op": c.operator, "value": c.value} for c in self.where]
        sample = list(self.ids[:_SAMPLE])
        return {"type": self.type, "where": where, "count": len(self.ids), "sample": sample}

    def __str__(self) -> str:
        sample = ", ".join(self.ids[:_SAMPLE]) + (", …" if len(self.ids) > _SAMPLE else "")
        return f"selected {len(self.ids):,} of {self.words}: {sample}"


@dataclass
class Expansion:
    selections: list[Selection] = field(default_factory=list)
    changes: list[dict[str, Any]] = field(default_factory=list)
    deletes: list[str] = field(default_factory=list)

    def added_to(self, document: dict[str, Any]) -> dict[str, Any]:
        """After the changes that the model listed itself, whose paths so stay as they were."""
        own: dict[str, Sequence[object]] = {"state_changes": self.changes, "deletes": self.deletes}
        return document | {k: [*document.get(k, ()), *more] for k, more in own.items() if more}

    def condensed(self, found: Sequence[Diagnostic]) -> tuple[Diagnostic, ...]:
        """One for each cause. The model wrote no path of an expanded change, so none is given."""
        if not self.selections:
            return tuple(found)
        selected = {entity_id for each in self.selections for entity_id in each.ids}
        causes = Causes()
        for each in found:
            is_ours = each.object in selected
            causes.add(
                replace(each, path=KEY) if is_ours else each, None if is_ours else each.message
            )
        return tuple(causes.commonest_first())

    def drift_from(self, first: "Expansion", first_objects: set[str]) -> Iterator[Diagnostic]:
        """A bounced model may narrow what it selects. It may not turn to other entities."""
        had, has = ({i for each in side.selections for i in each.ids} for side in (first, self))
        if added := has - had - first_objects:
            message = f"the retry selects {len(added):,} entities that the first attempt did not"
            yield Diagnostic("added-on-retry", message, KEY, help="keep the first conditions")
        if dropped := had - has:
            message = f"the retry leaves out {len(dropped):,} of the {len(had):,} first selected"
            yield Diagnostic("dropped-on-retry", message, KEY, "warning")
        meant = set(map(repr, first.changes))
        other = next((change for change in self.changes if repr(change) not in meant), None)
        if not added and (other or set(self.deletes) - set(first.deletes)):
            what = f"{other['op']} {other['field']} {show(other['to'])}" if other else "delete"
            message = f'the retry has "{what}", which the first attempt did not have'
            yield Diagnostic("changed-on-retry", message, KEY, "warning" if other else "error")


def expand(written: object, schema: Schema, state: State) -> Expansion:
    """Every selector reads the state before the transaction. Raises Invalid."""
    expansion = Expansion()
    for index, update in enumerate(shaped(_Reply, {KEY: written or []}).updates):
        with located((KEY, index)):
            if update.delete == bool(update.changes):
                raise Fault("schema", 'an update has either "changes" or "delete": true')
            stem = schema.require_id(f"{update.type}:x").removesuffix("x")
            fields = [schema.require_field(stem, edit.field) for edit in update.changes]
            where = tuple(Comparison(c.field, c.op, spelled(c.value)) for c in update.where)
            ids = tuple(select(schema, state, Glob(f"{stem}*"), where))
            if len(expansion.changes) + len(ids) * len(fields) > MAX_CHANGES:
                raise Fault("too-large", f"it would make more than {MAX_CHANGES:,} changes")
            expansion.selections.append(Selection(update.type, where, ids))
            expansion.deletes += ids if update.delete else ()
            for edit, target in zip(update.changes, fields, strict=True):
                expansion.changes += _changes(edit, target, ids, state)
    return expansion


def _changes(
    edit: _Edit, target: Field, ids: Sequence[str], state: State
) -> Iterator[dict[str, Any]]:
    if edit.op != "multiply":
        yield from ({"object": i, "field": target.name, "op": edit.op, "to": edit.to} for i in ids)
        return
    factor = Field("a factor", "decimal").load(edit.to)
    if target.kind not in NUMERIC or target.is_set or not is_number(factor):
        raise Fault("wrong-type", f"{target.name} cannot be multiplied by {show(edit.to)}")
    for entity_id in ids:
        old = (state.entity(entity_id) or {}).get(target.name)
        if is_number(number := target.load(old)):
            new = _rounded(Decimal(multiply(exact(number), exact(factor))), number, target)
            yield {"object": entity_id, "field": target.name, "op": "set", "from": old, "to": new}


def _rounded(product: Decimal, old: Value, target: Field) -> Value:
    """A decimal keeps its places, and has at least two."""
    if target.kind == "float":
        return product
    places = 0 if target.kind == "int" else max(2, len(f"{Decimal(old):f}".partition(".")[2]))
    return _ROUNDING.quantize(product, Decimal(1).scaleb(-places))
