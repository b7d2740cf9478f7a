"""From the names that people give to columns and files, to those of fields and types."""

import re
import unicodedata

import inflection

from canonlog.compiler import MAX_ID_LENGTH


def snake_case(header: str) -> str:
    spelled = unicodedata.normalize("NFKC", header[: MAX_ID_LENGTH // 2]).replace("%", " pct ")
    kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in spelled)
    return "_".join(re.findall(r"[^\s_]+", inflection.underscore("".join(kept))))


def squashed(name: str) -> str:
    """The same for "Close Date", "CloseDate", "CLOSEDATE" and "close_date"."""
    return snake_case(name).replace("_", "").casefold()


def type_name(table_name: str) -> str:
    """A file called "Order Lines 2024-05" holds entities of the type order_line."""
    name = re.sub(r"(_\d+)+$", "", snake_case(table_name))
    return inflection.singularize(name) or name or "row"
