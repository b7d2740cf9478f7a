"""Import tables into a world, all or nothing."""

import gc
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from canonlog.compiler import Diagnostic, Domain, admitted, passes
from canonlog.engine.errors import InputError
from canonlog.engine.store import Ledger, WorldLocation, new_store
from canonlog.engine.tables import inference
from canonlog.engine.tables.attempt import Attempt, Place
from canonlog.engine.tables.currencies import mixed_currencies
from canonlog.engine.tables.domain_text import domain_text
from canonlog.engine.tables.options import TableOptions
from canonlog.engine.tables.past import Past
from canonlog.engine.tables.plan import plan_for
from canonlog.engine.tables.precedents import Precedents
from canonlog.engine.tables.reading import Progress, no_progress, read_tables
from canonlog.engine.tables.rejects import write_rejects
from canonlog.engine.tables.report import ImportReport, TableSummary
from canonlog.engine.tables.table import CELLS_PER_PAGE, Table
from canonlog.engine.tables.targets import Target, targets_of
from canonlog.engine.text import clean_text, load_domain

# Setting a row aside can break a rule for others, which are then set aside in their turn.
_MAX_ATTEMPTS = 20


@dataclass(frozen=True, kw_only=True)
class ImportOptions(TableOptions):
    # From a spelling in reference columns to the key or name that it stands for.
    aliases: Mapping[str, str] = field(default_factory=dict)
    ignore_extra: bool = False
    extend: bool = False
    allow_violations: bool = False
    # Take a cell's value even where it clashes with a later event.
    overwrite: bool = False
    rejects: str | os.PathLike[str] | None = None
    force: bool = False
    dry_run: bool = False
    by: str = "import"


@dataclass(frozen=True)
class Inferred:
    document: dict[str, Any]
    text: str
    diagnostics: tuple[Diagnostic, ...]


class _NotKept(Exception):
    """Raised so that a new world does not come to be."""


def infer(
    paths: Sequence[Path], options: TableOptions, progress: Progress = no_progress
) -> Inferred:
    with read_tables(paths, options, progress) as tables:
        return _inferred(tables, options)


def import_tables(
    ledger: Ledger, paths: Sequence[Path], options: ImportOptions, progress: Progress = no_progress
) -> ImportReport:
    with _reading(paths, options, progress) as tables:
        precedents = Precedents.read(ledger)
        with ledger.view() as (_, domain, state):
            targets = targets_of(tables, options, list(domain.schema.types), precedents.keys)
            extended, doubts = None, []
            if options.extend and domain.schema.types:
                guesses = inference.guess_fields(targets, domain.schema, state)
                document = inference.domain_document(targets, guesses, domain.document)
                inference.widen_enums(document, targets, domain.schema)
                if document != domain.document:
                    extended, doubts = load_domain(document)[0], list(inference.doubts(guesses))
        remarks = [*_remarks(tables), *doubts]
        report = _Import(ledger, targets, options, extended, remarks, precedents).run(progress)
    if not report.ok and not options.dry_run:
        with ledger.writer() as writer:
            writer.reject(None, options.by, report.diagnostics)
            writer.flush_rejections()
    return report


def import_as_new_world(
    place: WorldLocation,
    paths: Sequence[Path],
    options: ImportOptions,
    progress: Progress = no_progress,
) -> ImportReport:
    with _reading(paths, options, progress) as tables:
        inferred, targets = _inferred(tables, options), targets_of(tables, options)
        with suppress(_NotKept), new_store(place) as store:
            ledger = Ledger(store)
            ledger.start(inferred.document, options.by)
            report = _Import(ledger, targets, options, None, inferred.diagnostics).run(progress)
            if not report.ok or options.dry_run:
                raise _NotKept
    return report


@dataclass
class _Import:
    ledger: Ledger
    targets: Sequence[Target]
    options: ImportOptions
    extended: Domain | None
    remarks: Sequence[Diagnostic]
    precedents: Precedents = field(default_factory=Precedents)
    barred: dict[Place, Diagnostic] = field(default_factory=dict)

    def run(self, progress: Progress) -> ImportReport:
        for _ in range(_MAX_ATTEMPTS):
            if report := self._attempt(progress):
                return report
        message = f"after {_MAX_ATTEMPTS} rounds of setting rows aside, others still break rules"
        return self._report([Diagnostic("too-large", message, help="import without --rejects")])

    def _attempt(self, progress: Progress) -> ImportReport | None:
        """None if it found rows to bar, and so must be made again."""
        options = self.options
        loading = self.ledger.loader(
            options.by, allow_violations=options.allow_violations, domain=self.extended
        )
        with loading as loader:
            start, domain, state = loader.writer.view
            plans = [
                plan_for(target, domain.schema, ignore_extra=options.ignore_extra)
                for target in self.targets
            ]
            found = [remark for plan in plans for remark in plan.remarks]
            found += mixed_currencies(plans, self.precedents.currencies, state)
            if not passes(found):
                loader.abandon()
                return self._report(found)
            aliases = {clean_text(old): clean_text(new) for old, new in options.aliases.items()}
            attempt = Attempt(
                loader, plans, aliases, Past(self.ledger), overwrite=options.overwrite
            )
            attempt.load(self.barred, progress)
            if barred := attempt.settle(sets_aside=options.rejects is not None):
                self.barred |= barred
                loader.abandon()
                return None
            causes: Sequence[Diagnostic] = attempt.causes.commonest_first()
            if options.rejects is not None and loader.is_sound:
                causes = admitted(causes, tuple(cause.code for cause in causes))
            report = self._report([*found, *causes, *attempt.remarks()], attempt)
            if not report.ok or options.dry_run:
                loader.abandon()
                return report
            if options.rejects is not None:
                write_rejects(Path(options.rejects), self.targets, attempt.reasons, options.force)
            self.precedents.record(self.ledger, plans)
            end = loader.writer.head.seq
        return replace(report, seq=end if end > start or self.extended else None)

    def _report(self, found: Sequence[Diagnostic], attempt: Attempt | None = None) -> ImportReport:
        tables = tuple(
            TableSummary(t.table.sheet.label, t.type, t.key_headers, t.table.size)
            for t in self.targets
        )
        diagnostics = sorted([*self.remarks, *found], key=lambda each: each.severity != "error")
        rows = sum(table.rows for table in tables)
        report = ImportReport(passes(found), rows, tuple(diagnostics), tables)
        if not attempt or not report.ok:
            return report
        return replace(
            report,
            created=attempt.created,
            changed=attempt.changed,
            rejected=len(attempt.reasons),
            sample=attempt.sample,
        )


def _inferred(tables: Sequence[Table], options: TableOptions) -> Inferred:
    targets = targets_of(tables, options)
    if not any(target.table.size for target in targets):
        labels = ", ".join(table.sheet.label for table in tables)
        raise InputError(f"{labels} has no rows from which to infer a domain")
    guesses = inference.guess_fields(targets)
    document = inference.domain_document(targets, guesses, {"name": "inferred"})
    remarks = (*_remarks(tables), *inference.doubts(guesses))
    return Inferred(document, domain_text(document, targets, guesses), remarks)


def _remarks(tables: Sequence[Table]) -> Iterator[Diagnostic]:
    return (remark for table in tables for remark in table.sheet.remarks)


@contextmanager
def _reading(
    paths: Sequence[Path], options: ImportOptions, progress: Progress
) -> Iterator[list[Table]]:
    if options.rejects is not None:
        with suppress(OSError):
            if any(Path(options.rejects).samefile(path) for path in paths if path.is_file()):
                raise InputError(f"{options.rejects} is being imported: name another for --rejects")
    # Rows hold no cycles, and looking for some after every 700 objects costs a tenth of the time.
    usual = gc.get_threshold()
    gc.set_threshold(usual[0] and max(usual[0], CELLS_PER_PAGE))
    try:
        with read_tables(paths, options, progress) as tables:
            yield tables
    finally:
        gc.set_threshold(*usual)
