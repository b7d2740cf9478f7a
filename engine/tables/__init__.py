"""Spreadsheets in and out: read tables, infer a domain, import, select and export."""

from canonlog.engine.tables.exporting import export
from canonlog.engine.tables.importing import (
    ImportOptions,
    import_as_new_world,
    import_tables,
    infer,
)
from canonlog.engine.tables.options import TableOptions
from canonlog.engine.tables.report import ImportReport
