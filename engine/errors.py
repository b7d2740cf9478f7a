"""The errors that are nobody's bug. Each says what happened, in words meant for the user."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from canonlog.compiler import Diagnostic


class CanonlogError(Exception):
    """The base of them all: a message, and any diagnostics behind it."""

    def __init__(self, message: str, diagnostics: Iterable[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.diagnostics = tuple(diagnostics)

    def __str__(self) -> str:
        return "\n  ".join([self.message, *map(_one_line, self.diagnostics)])


class InputError(CanonlogError):
    """A file, an argument or a setting cannot be used."""


class RejectedError(CanonlogError):
    """What was asked for breaks the world's rules, and was not done."""


class StoreError(CanonlogError):
    """The world could not be read or written."""


class ModelError(CanonlogError):
    """The model could not be reached or started."""


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Turns an ImportError within it into advice to install one of the package's extras."""
    try:
        yield
    except ImportError as error:
        advice = f"install canonlog with its extra, as in pip install '.[{extra}]'"
        raise InputError(f"this needs {error.name or 'a package'}: {advice}") from None


def _one_line(diagnostic: Diagnostic) -> str:
    place = f"line {diagnostic.line}" if diagnostic.line else diagnostic.path
    if diagnostic.column:
        within = "" if diagnostic.file else f"{diagnostic.path}, "
        place = f"{within}{place}, column {diagnostic.column}"
    help = f" ({diagnostic.help})" if diagnostic.help else ""
    return f"{place}: {diagnostic.message}{help}" if place else diagnostic.message + help
