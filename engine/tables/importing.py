"""Import tables into a world, all or nothing."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from canonlog.compiler import Diagnostic, Domain, Effect, passes
from canonlog.engine.store import Ledger, WorldLocation, new_store
from canonlog.engine.tables.attempt import ImportAttempt, write_rejects
from canonlog.engine.tables.files import Progress, read_tables
from canonlog.engine.tables.inference import InferredDomain, extend_domain, infer_domain
from canonlog.engine.tables.nested import shortened_lists, targets_of
from canonlog.engine.tables.options import ImportOptions
from canonlog.engine.tables.plan import EarlierImports, plan_table
from canonlog.engine.tables.table import RowPlace, reading_warnings
from canonlog.engine.tables.targets import ImportTarget
from canonlog.engine.tables.updates import FieldHistory

# Setting a row aside can break a rule for others, which are then set aside in their turn.
_MAX_ATTEMPTS = 20


@dataclass(frozen=True)
class TableSummary:
    """A table that was read, and the type and key that it was given."""

    file: str
    type: str
    key: list[str]
    rows: int


@dataclass(frozen=True)
class ImportReport:
    """What an import did with the `rows` that it read, or would have done."""

    ok: bool
    rows: int
    diagnostics: tuple[Diagnostic, ...]
    tables: tuple[TableSummary, ...]
    # The last event that it wrote, if it wrote any.
    seq: int | None = None
    created: int = 0
    changed: int = 0
    rejected: int = 0
    # The first few of its changes.
    sample: Effect = field(default_factory=Effect)

    @property
    def unchanged(self) -> int:
        return self.rows - self.created - self.changed - self.rejected if self.ok else 0

    def to_json(self) -> dict[str, Any]:
        """Give the report as `--json` prints it."""
        counts = ("rows", "created", "changed", "unchanged", "rejected")
        return {
            "ok": self.ok,
            "seq": self.seq,
            **{name: getattr(self, name) for name in counts},
            "tables": [vars(table) for table in self.tables],
            "sample": self.sample.to_json(),
            "diagnostics": [found.to_json() for found in self.diagnostics],
        }


class _NotKept(Exception):
    """Raised so that a new world does not come to be."""


def infer(paths: Sequence[Path], options: ImportOptions, progress: Progress) -> InferredDomain:
    """Infer a domain from files of tables, and write nothing."""
    with read_tables(paths, options, progress) as tables:
        return infer_domain(tables, targets_of(tables, options, {}, {}))


def import_tables(
    ledger: Ledger, paths: Sequence[Path], options: ImportOptions, progress: Progress
) -> ImportReport:
    """Import files into a world. A refused import changes no entity, and is logged."""
    with read_tables(paths, options, progress) as tables:
        earlier = EarlierImports.read(ledger)
        with ledger.view() as (_, domain, state):
            known = {name: each.fields for name, each in domain.schema.types.items()}
            targets = targets_of(tables, options, known, earlier.keys)
            may_extend = options.extend and domain.schema.types
            extended, doubts = extend_domain(targets, domain, state) if may_extend else (None, [])
        diagnostics = [*reading_warnings(tables), *doubts]
        report = _Import(ledger, targets, options, extended, diagnostics, earlier).run(progress)
    if not report.ok and not options.dry_run:
        with ledger.writer() as writer:
            writer.reject(None, options.by, report.diagnostics)
            writer.flush_rejections()
    return report


def import_as_new_world(
    place: WorldLocation, paths: Sequence[Path], options: ImportOptions, progress: Progress
) -> ImportReport:
    """Make a world from files, with an inferred domain. A refused import leaves no world."""
    with read_tables(paths, options, progress) as tables:
        targets = targets_of(tables, options, {}, {})
        inferred = infer_domain(tables, targets)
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
    targets: Sequence[ImportTarget]
    options: ImportOptions
    extended: Domain | None
    diagnostics: Sequence[Diagnostic]
    earlier: EarlierImports = field(default_factory=EarlierImports)
    excluded: dict[RowPlace, Diagnostic] = field(default_factory=dict)

    def run(self, progress: Progress) -> ImportReport:
        for _ in range(_MAX_ATTEMPTS):
            if report := self._attempt(progress):
                return report
        message = f"after {_MAX_ATTEMPTS} rounds of setting rows aside, others still break rules"
        return self._report([Diagnostic("too-large", message, help="import without --rejects")])

    def _attempt(self, progress: Progress) -> ImportReport | None:
        """None if it found rows to exclude, and so must be made again."""
        options = self.options
        loading = self.ledger.loader(
            options.by, allow_violations=options.allow_violations, domain=self.extended
        )
        with loading as loader:
            start, domain, state = loader.writer.view
            plans = [plan_table(target, domain.schema) for target in self.targets]
            found = [diagnostic for plan in plans for diagnostic in plan.diagnostics]
            found += self.earlier.mixed_currencies(plans, state)
            found += shortened_lists(self.targets, state)
            if not passes(found):
                loader.abandon()
                return self._report(found)
            attempt = ImportAttempt(loader, plans, options)
            attempt.load(FieldHistory(self.ledger), self.excluded, progress)
            if excluded := attempt.settle():
                self.excluded |= excluded
                loader.abandon()
                return None
            report = self._report([*found, *attempt.diagnostics()])
            if report.ok:
                report = replace(
                    report,
                    created=attempt.created,
                    changed=attempt.changed,
                    rejected=len(attempt.reasons),
                    sample=attempt.sample,
                )
            if not report.ok or options.dry_run:
                loader.abandon()
                return report
            if options.rejects is not None:
                write_rejects(Path(options.rejects), self.targets, attempt.reasons, options.force)
            self.earlier.record(self.ledger, plans)
            end = loader.writer.head.seq
        return replace(report, seq=end if end > start or self.extended else None)

    def _report(self, found: Sequence[Diagnostic]) -> ImportReport:
        tables = tuple(
            TableSummary(t.table.sheet.label, t.type, t.key_headers, t.table.size)
            for t in self.targets
        )
        diagnostics = sorted([*self.diagnostics, *found], key=lambda each: each.severity != "error")
        return ImportReport(passes(found), sum(t.rows for t in tables), tuple(diagnostics), tables)
