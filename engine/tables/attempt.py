"""Make one pass of an import: every row goes to the compiler, and every fault to its cause."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePath
from typing import TypeAlias

from canonlog.compiler import Causes, Diagnostic, Effect, Entity, Invalid, members
from canonlog.engine.errors import InputError
from canonlog.engine.store import Loader
from canonlog.engine.tables.cells import text_of
from canonlog.engine.tables.files import Progress, format_of, write_tables
from canonlog.engine.tables.keys import KeyIndex
from canonlog.engine.tables.plan import TablePlan
from canonlog.engine.tables.rows import RowReader, RowRequest
from canonlog.engine.tables.table import CELLS_PER_PAGE, OutputTable
from canonlog.engine.tables.targets import REJECTION_HEADERS, ImportTarget
from canonlog.engine.tables.updates import CLASH, FieldHistory
from canonlog.engine.text import new_file

# The number of a row, and the position of its table.
RowPlace: TypeAlias = tuple[int, int]

_SAMPLED = 20


class ImportAttempt:
    """One pass over the rows of all tables, inside one transaction of the store."""

    def __init__(
        self,
        loader: Loader,
        plans: Sequence[TablePlan],
        aliases: Mapping[str, str],
        history: FieldHistory,
        *,
        overwrite: bool,
    ) -> None:
        self.causes = Causes()
        self.reasons: dict[RowPlace, str] = {}
        self.created = self.changed = 0
        self.sample = Effect()
        self._loader = loader
        self._plans = plans
        self._keys = KeyIndex(plans, loader.writer.view.state, aliases)
        self._tables = [
            RowReader(plans, position, self._keys, history, overwrite=overwrite)
            for position in range(len(plans))
        ]
        self._rows: dict[str, Entity] = {}
        self._sources: defaultdict[str, dict[str, int]] = defaultdict(dict)

    def load(self, excluded: Mapping[RowPlace, Diagnostic], progress: Progress) -> None:
        """Write the rows, but those `excluded` for a fault that an earlier pass ended with."""
        done, total, cells = 0, sum(plan.target.table.size for plan in self._plans), 0
        for position, plan in enumerate(self._plans):
            sheet = plan.target.table.sheet
            source = (
                f"{sheet.label.replace(sheet.file, PurePath(sheet.file).name, 1)}, {sheet.unit}"
            )
            for page in plan.target.table.pages():
                state = self._loader.writer.view.state
                for request in self._tables[position].requests(page, state):
                    if request.flaws:
                        self._refuse_flawed(request, position)
                    elif (request.number, position) in excluded:
                        self._refuse(excluded[request.number, position], (request.number, position))
                    elif request.id and request.fields is not None:
                        self._rows[request.id] = request.fields
                        self._sources[source][request.id] = request.number
                        cells += len(plan.fields) + 1
                if cells >= CELLS_PER_PAGE:
                    self._write()
                    cells = 0
                progress(done := done + len(page.numbers) + len(page.flawed), total)
        self._write()
        self._write_aliases()

    def settle(self, *, sets_aside: bool) -> dict[RowPlace, Diagnostic]:
        """Check the rules that span rows, and give the rows to exclude from another pass.

        A fault that no row answers for is just reported.
        """
        is_partial = bool(self.reasons) and not sets_aside
        far = {
            rule.id for rule in self._loader.writer.view.domain.rules if rule.reads_other_entities
        }
        excluded: dict[RowPlace, Diagnostic] = {}
        for found in self._loader.settle():
            is_dangling = found.constraint is None
            # With rows missing, what is said of their neighbours is an echo of the first fault.
            if is_partial and (is_dangling or found.constraint in far):
                continue
            is_partial |= is_dangling
            place = self._keys.place(found.path)
            if sets_aside and place and found.severity == "error":
                excluded.setdefault(place, found)
            else:
                self.causes.add(self._located(found, place))
        return excluded

    def diagnostics(self) -> list[Diagnostic]:
        """List the warnings about cells that were passed over."""
        return [diagnostic for rows in self._tables for diagnostic in rows.updater.diagnostics()]

    def _refuse(self, found: Diagnostic, place: RowPlace, value: str | None = None) -> None:
        self.causes.add(self._located(found, place), value)
        earlier = self.reasons.get(place)
        self.reasons[place] = f"{earlier}; {found.message}" if earlier else found.message

    def _refuse_flawed(self, request: RowRequest, position: int) -> None:
        for fault, field, value in request.flaws:
            found = fault.at((), object=request.id, field=field)
            if fault.code == CLASH and request.id and field:
                state = self._loader.writer.view.state
                found = replace(found, set_by=state.set_by(request.id, field))
            self._refuse(found, (request.number, position), value)

    def _located(self, found: Diagnostic, place: RowPlace | None) -> Diagnostic:
        if place is None:
            return replace(found, path="")
        file = self._plans[place[1]].target.table.sheet.label
        return replace(found, path="", file=file, line=place[0])

    def _write(self) -> None:
        try:
            verdict = self._loader.add(self._rows, self._sources)
        except Invalid as invalid:
            raise InputError("a cell cannot be stored", invalid.diagnostics) from None
        self._rows, self._sources = {}, defaultdict(dict)
        for found in verdict.diagnostics:
            if place := self._keys.place(found.object or ""):
                self._refuse(found, place)
        effect, sample = verdict.effect, self.sample
        self.created += len(effect.creates)
        self.changed += len({change.object for change in effect.changes if not change.cause})
        creates = islice(effect.creates.items(), _SAMPLED - len(sample.creates))
        changes = (sample.changes + effect.changes[:_SAMPLED])[:_SAMPLED]
        self.sample = Effect({**sample.creates, **dict(creates)}, changes)

    def _write_aliases(self) -> None:
        state = self._loader.writer.view.state
        rows: dict[str, dict[str, list[str]]] = {}
        for alias, entity_id in self._keys.aliases.items():
            if (entity := state.entity(entity_id)) is not None:
                rows.setdefault(entity_id, {"aliases": [*members(entity.get("aliases"))]})
                rows[entity_id]["aliases"].append(alias)
        self._loader.add(rows, {})


def write_rejects(
    path: Path, targets: Sequence[ImportTarget], reasons: Mapping[RowPlace, str], force: bool
) -> None:
    """Write the rows that were set aside, as a table that can be mended and imported.

    Several tables share the file, each row filling the columns of its own.
    """
    positions = sorted({position for _, position in reasons}) or [0]
    tables = {position: targets[position].table for position in positions if targets}
    own = (header for table in tables.values() for header in table.headers)
    headers = list(dict.fromkeys([*REJECTION_HEADERS, *own]))

    def rows() -> Iterator[list[object]]:
        for position, table in tables.items():
            for number, cells, _ in (row for page in table.pages() for row in page.rows()):
                if reason := reasons.get((number, position)):
                    texts = list(map(text_of, cells))
                    source = f"{table.sheet.label}, {table.sheet.unit} {number}"
                    named = dict(zip(table.headers, texts, strict=False))
                    named |= zip(REJECTION_HEADERS, (source, reason), strict=True)
                    yield [*map(named.get, headers), *texts[len(table.headers) :]]

    # Under another separator, 1,234 might be read as another number.
    is_semicolon = any(table.sheet.delimiter == ";" for table in tables.values())
    outputs = {"rejects": OutputTable(headers, rows(), ";" if is_semicolon else ",")}
    sources = dict.fromkeys(target.table.sheet.file for target in targets)
    subject = f"the rows set aside from {', '.join(sources)}"
    with new_file(path, force=force, subject=subject, reserve=bool(reasons)) as stream:
        write_tables(stream, format_of(path), outputs)
