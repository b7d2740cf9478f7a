"""One pass of an import: every row goes to the compiler, and every fault to its cause."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import PurePath
from typing import TypeAlias

from canonlog.compiler import Causes, Diagnostic, Effect, Entity, Invalid, members
from canonlog.engine.errors import InputError
from canonlog.engine.store import Loader
from canonlog.engine.tables.directory import Directory
from canonlog.engine.tables.past import Past
from canonlog.engine.tables.plan import Plan
from canonlog.engine.tables.reading import Progress
from canonlog.engine.tables.rows import Request, Rows
from canonlog.engine.tables.table import CELLS_PER_PAGE
from canonlog.engine.tables.updates import CLASH

# The number of a row, and the position of its table.
Place: TypeAlias = tuple[int, int]

_SAMPLED = 20


class Attempt:
    def __init__(
        self,
        loader: Loader,
        plans: Sequence[Plan],
        aliases: Mapping[str, str],
        past: Past,
        *,
        overwrite: bool,
    ) -> None:
        self.causes = Causes()
        self.reasons: dict[Place, str] = {}
        self.created = self.changed = 0
        self.sample = Effect()
        self._loader = loader
        self._plans = plans
        self._directory = Directory(plans, loader.writer.view.state, aliases)
        self._tables = [
            Rows(plans, position, self._directory, past, overwrite=overwrite)
            for position in range(len(plans))
        ]
        self._rows: dict[str, Entity] = {}
        self._sources: defaultdict[str, dict[str, int]] = defaultdict(dict)

    def load(self, barred: Mapping[Place, Diagnostic], progress: Progress) -> None:
        """`barred` are the rows that an earlier attempt found wanting only at its end."""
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
                    elif (request.number, position) in barred:
                        self.refuse(barred[request.number, position], (request.number, position))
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

    def settle(self, *, sets_aside: bool) -> dict[Place, Diagnostic]:
        """Gives the rows to bar from another attempt. What no row answers for is just reported."""
        is_partial = bool(self.reasons) and not sets_aside
        far = {
            rule.id for rule in self._loader.writer.view.domain.rules if rule.reads_other_entities
        }
        barred: dict[Place, Diagnostic] = {}
        for found in self._loader.settle():
            is_dangling = found.constraint is None
            # With rows missing, what is said of their neighbours is an echo of the first fault.
            if is_partial and (is_dangling or found.constraint in far):
                continue
            is_partial |= is_dangling
            place = self._directory.place(found.path)
            if sets_aside and place and found.severity == "error":
                barred.setdefault(place, found)
            else:
                self.causes.add(self._located(found, place))
        return barred

    def remarks(self) -> list[Diagnostic]:
        return [remark for rows in self._tables for remark in rows.updater.remarks()]

    def refuse(self, found: Diagnostic, place: Place, value: str | None = None) -> None:
        self.causes.add(self._located(found, place), value)
        earlier = self.reasons.get(place)
        self.reasons[place] = f"{earlier}; {found.message}" if earlier else found.message

    def _refuse_flawed(self, request: Request, position: int) -> None:
        for fault, field, value in request.flaws:
            found = fault.at((), object=request.id, field=field)
            if fault.code == CLASH and request.id and field:
                state = self._loader.writer.view.state
                found = replace(found, set_by=state.set_by(request.id, field))
            self.refuse(found, (request.number, position), value)

    def _located(self, found: Diagnostic, place: Place | None) -> Diagnostic:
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
            if place := self._directory.place(found.object or ""):
                self.refuse(found, place)
        effect, sample = verdict.effect, self.sample
        self.created += len(effect.creates)
        self.changed += len({change.object for change in effect.changes if not change.cause})
        creates = islice(effect.creates.items(), _SAMPLED - len(sample.creates))
        changes = (sample.changes + effect.changes[:_SAMPLED])[:_SAMPLED]
        self.sample = Effect({**sample.creates, **dict(creates)}, changes)

    def _write_aliases(self) -> None:
        state = self._loader.writer.view.state
        rows: dict[str, dict[str, list[str]]] = {}
        for alias, entity_id in self._directory.aliases.items():
            if (entity := state.entity(entity_id)) is not None:
                rows.setdefault(entity_id, {"aliases": [*members(entity.get("aliases"))]})
                rows[entity_id]["aliases"].append(alias)
        self._loader.add(rows, {})
