"""Make a world, and see the whole thing run."""

from typing import Annotated

from typer import Option

from canonlog.cli import display, options
from canonlog.cli.output import Output
from canonlog.engine.store import create_world, world_label


def init(
    out: Output,
    world: options.WorldName,
    domain: Annotated[
        str, Option(metavar="NAME|FILE", help="A shipped domain (see `domains`), or your own.")
    ],
    allow_violations: options.AllowViolations = False,
    by: options.By = "user",
) -> None:
    """Create a world from a domain. An existing file is never replaced."""
    receipt = create_world(world, domain, by, allow_violations=allow_violations)
    cast = display.counted(len(receipt.effect.creates), "entity", "entities")
    summary = f"created {world_label(world)} with {cast}"
    warnings = map(display.diagnostic, receipt.diagnostics)
    out.result(receipt.to_json(), lambda: display.lines([summary, *warnings]))


def demo(
    out: Output,
    model: options.ModelName = "local",
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = None,
) -> None:
    """Watch a model drive a world and write a tiny book. It needs no API key, and saves nothing."""
    from canonlog.cli.demonstration import demonstrate
    from canonlog.engine.llm import choose_model, connect

    with connect(choose_model(model, base_url, timeout), out.note) as connected:
        demonstrate(out, connected)
