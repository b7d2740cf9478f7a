"""Spreadsheets in and out: infer a domain from tables, import them, and export entities.

Start at `importing`. It reads `files` into tables, gives each a type and key (`targets`, and
`nested`), matches columns with fields (`plan`), and sends the rows to the compiler in an `attempt`.
To add a format, write a module beside `formats/delimited.py`, and add its
row to `files.TABLE_FORMATS`.
"""

from canonlog.engine.tables.exporting import export
from canonlog.engine.tables.files import TABLE_FORMATS
from canonlog.engine.tables.importing import ImportReport, import_as_new_world, import_tables, infer
from canonlog.engine.tables.inference import InferredDomain
from canonlog.engine.tables.options import ImportOptions
