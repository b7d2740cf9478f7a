"""A change to many entities: the model says which and what, and code lists them.

A selector, {"type": "book", "where": [{"field": "year", "op": "<", "value": 1900}]}, stands where
an ID would: as an action's argument, as the `object` of a change, or in `deletes`.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any, Literal

from canonlog.compiler import (
    MAX_VALUES,
    NUMERIC,
    Causes,
    Diagnostic,
    Fault,
    Field,
    Filter,
    Glob,
    Invalid,
    Number,
    Schema,
    Shape,
    State,
    Value,
    exact,
    is_number,
    located,
    multiply,
    path_of,
    shaped,
    show,
)
from canonlog.engine.store import ids_where
from canonlog.engine.text import spell_value

MULTIPLY = "multiply"
# A change is up to six of the values that a transaction may hold.
_MAX_CHANGES = MAX_VALUES // 8

_SAMPLE = 5
_ROUNDING = Context(prec=1000, rounding=ROUND_HALF_UP)
_PLACE = re.compile(r"(actions|state_changes|deletes)\[(\d+)\]")


class _Condition(Shape):
    field: str
    op: Literal["=", "!=", "<", "<=", ">", ">=", "~"] = "="
    value: Any


class _Selector(Shape):
    type: str
    where: list[_Condition]


@dataclass(frozen=True)
class Selection:
    """A selector's conditions, and the entities that met them."""

    type: str
    where: tuple[Filter, ...]
    ids: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.type}:* where {' and '.join(map(str, self.where))}".removesuffix(" where ")

    @property
    def summary(self) -> str:
        sample = ", ".join(self.ids[:_SAMPLE]) + (", …" if len(self.ids) > _SAMPLE else "")
        return f"{self} selects {len(self.ids):,}: {sample or 'nothing'}"

    def to_json(self) -> dict[str, Any]:
        """Gives the conditions, the count and a sample."""
        where = [{"field": c.path, "op": c.operator, "value": c.value} for c in self.where]
        sample = list(self.ids[:_SAMPLE])
        return {"type": self.type, "where": where, "count": len(self.ids), "sample": sample}


@dataclass
class Expansion:
    """A transaction with its selectors replaced by the entities that they select.

    `document` is for the compiler. `outline` is as written, with each selector in words.
    """

    document: dict[str, Any]
    outline: dict[str, Any]
    selections: tuple[Selection, ...] = ()
    # For each item of the document's lists, the index of the item that the model wrote.
    origins: dict[str, list[int]] = field(default_factory=dict)

    @property
    def ids(self) -> set[str]:
        return {entity_id for selection in self.selections for entity_id in selection.ids}

    def as_written(self, found: Sequence[Diagnostic]) -> tuple[Diagnostic, ...]:
        """Gives one diagnostic for each cause, with paths into what the model wrote."""
        if not self.selections:
            return tuple(found)
        causes, selected = Causes(), self.ids
        for each in found:
            path = _PLACE.sub(lambda at: f"{at[1]}[{self.origins[at[1]][int(at[2])]}]", each.path)
            causes.add(replace(each, path=path), None if each.object in selected else each.message)
        return tuple(causes.commonest_first())

    def widening_of(self, first: "Expansion") -> Iterator[Diagnostic]:
        """Yields a fault if this retry selects any entity that the first attempt did not."""
        listed = {change["object"] for change in first.document.get("state_changes", ())}
        calls = first.document.get("actions", ())
        listed |= {str(value) for call in calls for value in call.get("args", {}).values()}
        if added := self.ids - first.ids - listed:
            message = f"the retry selects {len(added):,} that the first attempt did not"
            yield Diagnostic("added-on-retry", message, help="keep the first conditions")


def expand(written: dict[str, Any], schema: Schema, state: State) -> Expansion:
    """Expands a transaction's selectors, each against the state before it. Raises Invalid."""
    expansion = Expansion(dict(written), dict(written))
    selections: dict[str, Selection] = {}
    for key in ("actions", "state_changes", "deletes"):
        if not isinstance(written.get(key), list):
            continue
        items: list[Any] = []
        expansion.document[key], expansion.outline[key] = items, list(written[key])
        origins = expansion.origins[key] = []
        for index, item in enumerate(written[key]):
            if (selector := _selector_in(key, item)) is None:
                items.append(item)
            else:
                if repr(selector) not in selections:
                    selections[repr(selector)] = _select(selector, schema, state, (key, index))
                found = selections[repr(selector)]
                with located((key, index)):
                    if len(items) + len(found.ids) > _MAX_CHANGES:
                        raise Fault("too-large", f"it would make over {_MAX_CHANGES:,} changes")
                    if key == "state_changes":
                        items += _changes(item, found, schema, state)
                    else:
                        items += (_put(entity_id, item, selector) for entity_id in found.ids)
                expansion.outline[key][index] = _outlined(_put(str(found), item, selector))
            origins += [index] * (len(items) - len(origins))
    expansion.selections = tuple(selections.values())
    return expansion


def _selector_in(key: str, item: Any) -> dict[str, Any] | None:
    places = [item]
    if key != "deletes" and isinstance(item, dict):
        args = item.get("args")
        places = list(args.values()) if isinstance(args, dict) else [item.get("object")]
    return next((place for place in places if isinstance(place, dict)), None)


def _put(text: str, item: Any, selector: dict[str, Any]) -> Any:
    """The item with `text` where its selector was."""
    if item is selector:
        return text
    return {k: _put(text, v, selector) for k, v in item.items()} if isinstance(item, dict) else item


def _select(written: object, schema: Schema, state: State, at: tuple[str, int]) -> Selection:
    try:
        selector = shaped(_Selector, written)
    except Invalid as invalid:
        raise Invalid(replace(found, path=path_of(at)) for found in invalid.diagnostics) from None
    with located(at):
        prefix = schema.require_id(f"{selector.type}:x").partition(":")[0]
        where = tuple(Filter(c.field, c.op, spell_value(c.value)) for c in selector.where)
        return Selection(prefix, where, tuple(ids_where(schema, state, Glob(f"{prefix}:*"), where)))


def _outlined(item: Any) -> Any:
    if isinstance(item, dict) and item.get("op") == MULTIPLY:
        return item | {"op": "set", "to": f"× {spell_value(item.get('to'))}"}
    return item


def _changes(
    change: dict[str, Any], selection: Selection, schema: Schema, state: State
) -> Iterator[dict[str, Any]]:
    if change.get("op") != MULTIPLY:
        yield from (change | {"object": entity_id} for entity_id in selection.ids)
        return
    target = schema.require_field(f"{selection.type}:*", str(change.get("field")))
    factor = Field("a factor", "decimal").load(change.get("to"))
    is_numeric = target.kind in NUMERIC and not target.is_many
    if not (is_numeric and is_number(factor) and -1e30 < float(factor) < 1e30):
        raise Fault("wrong-type", f"{target.name} cannot be multiplied by {show(change.get('to'))}")
    for entity_id in selection.ids:
        old = (state.entity(entity_id) or {}).get(target.name)
        if is_number(number := target.load(old)):
            new = _rounded(multiply(exact(number), exact(factor)), old, target)
            yield change | {"object": entity_id, "op": "set", "from": old, "to": new}


def _rounded(product: Number, old: Value, target: Field) -> Number:
    """A decimal keeps its places, and has at least two."""
    if target.kind == "float":
        return product
    places = 0 if target.kind == "int" else max(2, len(str(old).partition(".")[2]))
    return _ROUNDING.quantize(Decimal(product), Decimal(1).scaleb(-places))
