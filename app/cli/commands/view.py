"""Look at a world in a browser."""

from pathlib import Path
from typing import Annotated

from typer import Option

from canonlog.cli import options
from canonlog.cli.output import Output
from canonlog.engine.store import open_world
from canonlog.engine.text import new_file


def view(
    out: Output,
    world: options.WorldName,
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
    branch: options.Branch = None,
) -> None:
    """Write one HTML page, which works offline, with the state at every event and its evidence."""
    from canonlog.view.document import render

    with open_world(world, branch) as ledger:
        page = render(ledger)
    if output == Path("-"):
        out.write(page)
        return
    path = output or _default_output(world)
    with new_file(path, force=force) as stream:
        stream.write(page)
    written = {"ok": True, "file": str(path), "bytes": len(page)}
    out.result(written, lambda: f"wrote {path}; open {path.resolve().as_uri()}")


def _default_output(world: str) -> Path:
    """Not plain `.html`, which could be the author's manuscript."""
    stem = Path(world).stem if Path(world).is_file() else "world"
    return Path(f"{stem}.view.html")
