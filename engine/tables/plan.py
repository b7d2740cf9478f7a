"""Match a table's columns with a type's fields, and find what stops the whole table."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from canonlog.compiler import COMMON_FIELDS, Diagnostic, Field, Schema, show, suggest
from canonlog.engine.tables.cells import Notation
from canonlog.engine.tables.headers import snake_case, squashed
from canonlog.engine.tables.kinds import field_name, plain_field
from canonlog.engine.tables.notation import ColumnNotation
from canonlog.engine.tables.targets import Target


@dataclass
class Plan:
    target: Target
    is_open: bool
    # By column. In an open domain, a field's kind is the one that its column shows.
    fields: dict[int, Field] = field(default_factory=dict)
    notations: dict[int, Notation] = field(default_factory=dict)
    # An export's `id`, where another column is the key: the two must agree.
    id_column: int | None = None
    remarks: list[Diagnostic] = field(default_factory=list)

    def refuse(self, code: str, message: str, help: str | None) -> None:
        file = self.target.table.sheet.label
        self.remarks.append(Diagnostic(code, message, help=help, file=file))


def plan_for(target: Target, schema: Schema, *, ignore_extra: bool) -> Plan:
    plan, table = Plan(target, not schema.types), target.table
    if schema.types and target.type not in schema.types:
        help = f"add it with --extend, or give another --type: {suggest(target.type, schema.types)}"
        plan.refuse("unknown-type", f"the domain has no type {show(target.type)}", help)
        return plan
    declared = schema.types[target.type].fields if schema.types else None
    matches = {
        c: declared_field(target, c, declared) if declared else _open(target, c)
        for c in target.names
    }
    for column, name in target.names.items():
        if found := matches[column]:
            # Like a formula's column, that of a derived field is worked out afresh.
            if not found.derived:
                _assign(plan, column, found)
        elif squashed(name) == "id" and column not in target.key:
            plan.id_column = None if ignore_extra else column
        elif column not in target.key and table.profiles[column].filled:
            free = [each for each, f in (declared or {}).items() if f not in matches.values()]
            _report_extra(plan, name, free, is_ignored=ignore_extra)
    for column, found in plan.fields.items():
        plan.notations[column], remarks = ColumnNotation(table, column, target.options).settle(
            found
        )
        plan.remarks += remarks
    return plan


def declared_field(target: Target, column: int, fields: Mapping[str, Field]) -> Field | None:
    """Order Date fits an order's `date`, and Shop ID its `shop`, unless another column does."""
    name = target.names[column]
    if name in fields:
        return fields[name]
    by_squashed = {squashed(each): found for each, found in fields.items()}
    wanted = squashed(field_name(target, column) or name)
    if wanted in by_squashed:
        return by_squashed[wanted]
    taken = set(map(squashed, target.names.values()))
    short, bare = wanted.removeprefix(squashed(target.type)), wanted.removesuffix("id")
    if short not in taken and short in by_squashed:
        return by_squashed[short]
    is_reference = bare not in taken and bare in by_squashed and by_squashed[bare].kind == "ref"
    return by_squashed[bare] if is_reference and target.key != (column,) else None


def _report_extra(plan: Plan, name: str, free: list[str], *, is_ignored: bool) -> None:
    """List Price may be the `price`, or another one: that is for the user to say."""
    written, message = snake_case(name), f"{plan.target.type} has no field for {show(name)}"
    likely = next((each for each in free if written.endswith(f"_{snake_case(each)}")), None)
    mapping = "--map " + show(f"{name}={likely or 'FIELD'}")
    if not is_ignored:
        near = None if likely else suggest(written, free)
        help = f"use {mapping}, --ignore-extra or --extend" + (f"; {near}" if near else "")
        plan.refuse("unknown-field", message, help)
    elif likely:
        message += f", so it is left out, and no column fills {likely}"
        help, file = f"if they are the same, add {mapping}", plan.target.table.sheet.label
        plan.remarks.append(
            Diagnostic("unknown-field", message, "", "warning", help=help, file=file)
        )


def _open(target: Target, column: int) -> Field | None:
    name = field_name(target, column)
    if name is None or squashed(target.names[column]) == "id":
        return None
    found = COMMON_FIELDS.get(name) or plain_field(target, column, name)
    # An open domain has sets and no lists, and would take a stored decimal for text.
    return replace(found, kind="float" if found.kind == "decimal" else found.kind, is_ordered=False)


def _assign(plan: Plan, column: int, found: Field) -> None:
    headers = plan.target.table.headers
    for other, taken in plan.fields.items():
        if taken.name == found.name:
            both = f"{show(headers[other])} and {show(headers[column])}"
            help = "rename one in the file, or with --map"
            plan.refuse("duplicate-column", f"the columns {both} are both {found.name}", help)
    plan.fields[column] = found
