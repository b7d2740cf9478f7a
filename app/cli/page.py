"""`view`, and the options by which `ingest` and `lint` write the same page."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from canonlog import World
from canonlog.cli import options
from canonlog.cli.output import Output
from canonlog.engine.errors import InputError
from canonlog.engine.text import STDOUT, new_file, require_replaceable

if TYPE_CHECKING:
    from canonlog.engine.reading import Lint


def view(
    out: Output,
    world: World,
    reader: options.ObserverOptions,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Where to write it, or - for standard output. For tale.db: tale.view.html.",
        ),
    ] = None,
    force: options.Force = False,
) -> None:
    """Write one HTML page, which works offline, with the state at every event and its evidence.

    With --as or --role it holds only what they may see.
    """
    if reader.by != "user" and not reader.role:
        raise InputError("--by alone hides nothing: give --role too, or use --as")
    if "" in (reader.role, reader.viewpoint):
        raise InputError("--as and --role each need a name")
    world = reader.of(world)
    path = output or _default_path(world)
    size = _write(world, None, path, force=force)
    if path != STDOUT:
        out.result({"ok": True, "file": str(path), "bytes": size}, lambda: _written(path))


@dataclass
class PageOptions:
    """The options that ask for a page of the findings."""

    page: Annotated[
        Path | None, Option(metavar="FILE", help="Also write an HTML page, with findings marked.")
    ] = None
    force: options.Force = False

    def check(self) -> None:
        """Refuse a file that cannot be written, before any model is paid."""
        if self.page == STDOUT:
            raise InputError("--page needs a file, since the findings go to standard output")
        if self.page:
            require_replaceable(self.page, force=self.force)

    def write(self, out: Output, world: World, lint: "Lint | None" = None) -> None:
        """Write the page, if one was asked for."""
        if self.page:
            _write(world, lint, self.page, force=self.force)
            out.note(_written(self.page))


def _write(world: World, lint: "Lint | None", path: Path, *, force: bool) -> int:
    from canonlog.view import render

    page = render(world, lint)
    with new_file(path, force=force) as stream:
        stream.write(page)
    return len(page)


def _default_path(world: World) -> Path:
    """Each reader's page has its own name, so that the owner's never takes the place of one."""
    source, observer = Path(world.label), world.observer
    whom = [observer.role, observer.character or observer.by] * (not observer.is_owner)
    parts = [re.sub(r"\W+", "-", part) for part in whom if part]
    # Not plain `.html`, which could be the author's manuscript.
    return Path(".".join([source.stem if source.is_file() else "world", *parts, "view.html"]))


def _written(path: Path) -> str:
    return f"wrote {path}; open {path.resolve().as_uri()}"
