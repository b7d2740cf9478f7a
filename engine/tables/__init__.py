"""Spreadsheets in and out: read tables, infer a domain, import, select and export."""

from canonlog.engine.tables.exporting import export
from canonlog.engine.tables.importing import (
    ImportOptions,
    import_as_new_world,
    import_tables,
    infer,
)
from canonlog.engine.tables.options import TableOptions
from canonlog.engine.tables.queries import snapshot_where
from canonlog.engine.tables.report import Cause, Causes, ImportReport
from canonlog.engine.tables.selection import OPERATORS, Comparison, select
from canonlog.engine.tables.spelling import spelled
