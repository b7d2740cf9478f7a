"""From a page of cells to what each of its rows asks of the world."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from canonlog.compiler.diagnostics import Fault
from canonlog.compiler.fields import Field
from canonlog.compiler.ids import bare
from canonlog.compiler.state import State
from canonlog.compiler.values import Entity, Value, members, show
from canonlog.engine.tables.cells import Cell, clean, text_of
from canonlog.engine.tables.directory import Directory
from canonlog.engine.tables.plan import Plan
from canonlog.engine.tables.spelling import spelled
from canonlog.engine.tables.table import Page
from canonlog.engine.tables.targets import id_of
from canonlog.engine.tables.values.readers import OfValue, reader_for


class Flaw(NamedTuple):
    fault: Fault
    # The field at fault, or else a word that tells one kind of flaw from another.
    field: str | None = None
    value: str | None = None


class Request(NamedTuple):
    """`fields` is None for a row that says nothing new, or has flaws."""

    number: int
    id: str | None
    fields: Entity | None
    flaws: Sequence[Flaw] = ()


def requests(
    plans: Sequence[Plan], position: int, page: Page, directory: Directory, state: State
) -> Iterator[Request]:
    plan = plans[position]
    for number, _, flaw in page.flawed:
        help = "mend the row, or set it aside with --rejects FILE"
        yield Request(number, None, None, [Flaw(Fault("bad-row", flaw or "", help))])
    flaws: dict[int, list[Flaw]] = {}
    columns = [_values(plan, c, page, directory, state, flaws) for c in plan.fields]
    names = [field.name for field in plan.fields.values()]
    is_first_of_type = plan.target.type in directory.new_types
    rows = zip(page.numbers, directory.ids(plan, page), *columns, strict=True)
    for row, (number, entity_id, *values) in enumerate(rows):
        if not entity_id or directory.place(entity_id) != (number, position):
            yield Request(number, entity_id, None, [_key_flaw(plans, plan, entity_id, directory)])
        elif flaw_list := flaws.get(row) or _id_flaws(plan, page, row, entity_id):
            yield Request(number, entity_id, None, flaw_list)
        elif is_first_of_type or (old := state.entity(entity_id)) is None:
            given = {k: v for k, v in zip(names, values, strict=True) if v is not None}
            yield Request(number, entity_id, given)
        else:
            yield Request(number, entity_id, dict(_news(plan, page, row, values, old)) or None)


def _values(
    plan: Plan,
    column: int,
    page: Page,
    directory: Directory,
    state: State,
    flaws: dict[int, list[Flaw]],
) -> list[Value]:
    """Each distinct cell is read once. The flaws are added to, by the index of their row."""
    field, cells = plan.fields[column], page.columns[column]
    if field.kind == "text" and not field.is_many:
        return [(cell if type(cell) is str else text_of(cell)) or None for cell in cells]
    read = reader_for(
        field,
        plan.notations[column],
        lambda cell: directory.resolve(text_of(cell), field.targets, state),
    )
    meanings: dict[Cell, Value] = {}
    faulty: dict[Cell, Flaw] = {}
    for cell in dict.fromkeys(filter(None, cells)):
        try:
            meanings[cell] = read(cell)
        except Fault as fault:
            header = plan.target.table.headers[column]
            placed = Fault(fault.code, f"{fault.message} (column {show(header)})", fault.help)
            faulty[cell] = Flaw(
                placed, field.name, fault.message if isinstance(fault, OfValue) else None
            )
    for row, each in enumerate(cells if faulty else ()):
        if each in faulty:
            flaws.setdefault(row, []).append(faulty[each])
    return list(map(meanings.get, cells))


def _key_flaw(
    plans: Sequence[Plan], plan: Plan, entity_id: str | None, directory: Directory
) -> Flaw:
    key = ", ".join(plan.target.key_headers)
    help = "if another column, or several, tell the rows apart, name them with --key"
    if not entity_id or not (first := directory.place(entity_id)):
        return Flaw(Fault("missing-key", f"the key ({key}) is blank", help))
    sheet = plans[first[1]].target.table.sheet
    where = f"{sheet.unit} {first[0]}" + ("" if plans[first[1]] is plan else f" of {sheet.label}")
    message = f"the key {show(bare(entity_id))} ({key}) repeats that of {where}"
    return Flaw(Fault("duplicate-id", message, help))


def _id_flaws(plan: Plan, page: Page, row: int, entity_id: str) -> list[Flaw]:
    written = "" if plan.id_column is None else text_of(page.columns[plan.id_column][row])
    if not written or id_of(plan.target.type, written) == entity_id:
        return []
    message = f"the column id says {show(written)}, but the key says {show(bare(entity_id))}"
    help = "use --key id, --map id=FIELD or --ignore-extra"
    return [Flaw(Fault("unknown-field", message, help))]


def _news(
    plan: Plan, page: Page, row: int, values: list[Value], old: Entity
) -> Iterator[tuple[str, Value]]:
    """The fields in which a row may differ from its entity. The compiler has the last word."""
    for (column, field), value in zip(plan.fields.items(), values, strict=True):
        had, cell = old.get(field.name), page.columns[column][row]
        if cell is None or (value == had and type(value) is type(had) is not list):
            continue
        # An export cannot show padding, nor tell "7" from 7 in an open domain.
        if (plan.is_open or field.kind == "text") and clean(spelled(had)) == text_of(cell):
            continue
        if value is not None:
            yield field.name, value
        elif members(had) and not field.same(had, field.default):
            yield field.name, _blank(field)


def _blank(field: Field) -> Value:
    if field.is_many:
        return []
    return None if field.nullable else field.default
