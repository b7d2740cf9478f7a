"""Spreadsheets in and out: read tables, infer a domain, import, select and export."""
