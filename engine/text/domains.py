"""Load a domain from a shipped name, a file or a mapping, and point its mistakes at their lines."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any, TypeAlias

from canonlog.compiler import (
    Diagnostic,
    Domain,
    DomainSpec,
    Invalid,
    bind_domain,
    extend_domain,
    mistake,
    plain,
    shaped,
    show,
    suggest,
)
from canonlog.engine.errors import InputError
from canonlog.engine.text.files import STDIN, file_label, read_text
from canonlog.engine.text.json_text import parse_json
from canonlog.engine.text.yaml_text import parse_yaml, place_in_file, scalars_in

DomainLike: TypeAlias = str | os.PathLike[str] | Mapping[str, Any] | tuple[Domain, "SourceMap"]

_MAX_DOMAIN_BYTES = 16 * 2**20


@dataclass
class SourceMap:
    """The file in which a document was written, and the line of each path in it."""

    file: str | None = None
    lines: Mapping[str, int] = field(default_factory=dict)
    text: str = ""

    def locate(self, diagnostics: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
        """Give each diagnostic the file and line of its path."""
        return tuple(self._placed(d) if d.path or d.line else d for d in diagnostics)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turn the mistakes that the block finds into an InputError that points at their lines."""
        try:
            yield
        except Invalid as invalid:
            found = sorted(self.locate(invalid.diagnostics), key=lambda d: d.line or 0)
            raise InputError(f"{self.file or 'the domain'} cannot be used", found) from None

    def _placed(self, found: Diagnostic) -> Diagnostic:
        """A mistake in an expression comes with its place in that text, and not in the file."""
        line, column = found.line, found.column
        if line and column and found.path in self._scalars:
            line, column = place_in_file(self.text, self._scalars[found.path], line, column)
        elif column and self.file:
            help = found.help or 'it is inherited: replace it, or leave it out with "without"'
            found, line, column = replace(found, help=help), None, None
        return replace(found, file=self.file, line=line or self._line(found.path), column=column)

    @cached_property
    def _scalars(self) -> dict[str, Any]:
        return scalars_in(self.text) if self.text else {}

    def _line(self, path: str) -> int | None:
        """A missing key has no line, so it takes that of the nearest thing around it."""
        ends = [len(path), *(cut.start() for cut in reversed(list(re.finditer(r"[.\[]", path))))]
        return next((self.lines[path[:end]] for end in ends if path[:end] in self.lines), None)


def shipped_domains() -> dict[str, Traversable]:
    """Give each shipped domain's file: `NAME` is a starter, and `NAME-example` its example."""
    found = {}
    for folder in files("canonlog.domains").iterdir():
        for suffix, file in (("", "starter.yaml"), ("-example", "example.yaml")):
            if folder.is_dir() and (folder / file).is_file():
                found[folder.name + suffix] = folder / file
    return dict(sorted(found.items()))


def load_domain(source: DomainLike) -> tuple[Domain, SourceMap]:
    """Load and check a domain, with all that it extends. Raises InputError."""
    if isinstance(source, tuple):  # It was loaded before.
        return source
    origin = SourceMap()
    with origin.reporting():
        document = plain(source if isinstance(source, Mapping) else _read(source, origin))
        return bind_domain(_expanded(document)), origin


def _read(source: str | os.PathLike[str], origin: SourceMap) -> Any:
    path = Path(source)
    origin.file = file_label(path)
    if isinstance(source, str) and source in shipped_domains() and not path.is_file():
        document, origin.lines = _parsed(source)
        return document
    if path != STDIN and not path.exists():
        help = suggest(str(source), shipped_domains())
        raise InputError(f"{source} is neither a file nor a shipped domain: {help}")

    text = read_text(path, _MAX_DOMAIN_BYTES)
    if path.suffix.lower() == ".json":
        document = parse_json(text)
        with suppress(Invalid):
            _, origin.lines = parse_yaml(spaced := text.replace("\t", " "))
            origin.text = spaced
    else:
        (document, origin.lines), origin.text = parse_yaml(text), text
    if document is None:
        raise InputError(f"{file_label(path)} is empty: it holds no domain")
    return document


def _expanded(document: Any) -> Any:
    """A world stores its whole domain, so that it never depends on what a later release ships."""
    heading = document
    if isinstance(document, dict):  # The rest may be whole only once it is merged.
        heading = {key: document[key] for key in ("extends", "without") if key in document}
    spec = shaped(DomainSpec, heading)
    if spec.extends is None:
        if spec.without:
            raise mistake(("without",), '"without" goes only with "extends"')
        return document
    if spec.extends not in shipped_domains():
        message = f"{show(spec.extends)} is not a shipped domain"
        raise mistake(("extends",), message, suggest(spec.extends, shipped_domains()))
    return extend_domain(_expanded(plain(_parsed(spec.extends)[0])), document)


@cache
def _parsed(name: str) -> tuple[Any, Mapping[str, int]]:
    """Parsing is most of the cost of a new world. The result is shared: copy it with `plain`."""
    return parse_yaml(shipped_domains()[name].read_text("utf-8"))
