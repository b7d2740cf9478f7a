"""Gather the commands into one program, and run it."""

import io
import pkgutil
import sys
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from itertools import pairwise
from typing import Annotated, NoReturn

import typer

from canonlog.cli import commands
from canonlog.cli.command import BAD_INPUT, Commands, Panel


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    sys.exit(run(sys.argv[1:]))


def run(arguments: Sequence[str]) -> int:
    """Gives the exit status."""
    if _has_a_stray_url(arguments):
        print("error: a postgresql:// URL goes only in the place of WORLD", file=sys.stderr)
        return BAD_INPUT
    try:
        name = next(iter(arguments), None)
        app = application(name if any(name in group.names for group in _groups()) else None)
        app(list(arguments), prog_name="canonlog", windows_expand_args=False)
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0


@cache
def application(only: str | None = None) -> typer.Typer:
    """With `only`, the other commands' options are not built, so that it starts sooner."""
    app = typer.Typer(
        help="A model proposes a change, a compiler checks it against your rules, a log keeps it.",
        callback=_before_any_command,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    for group in _groups():
        if only is None or only in group.names:
            group.add_to(app, only)
    return app


@cache
def _groups() -> list[Commands]:
    modules = pkgutil.iter_modules(commands.__path__, f"{commands.__name__}.")
    groups = dict.fromkeys(import_module(module.name).command for module in modules)
    return sorted(groups, key=lambda group: list(Panel).index(group.panel))


def _has_a_stray_url(arguments: Sequence[str]) -> bool:
    """Anywhere but as WORLD, an error would repeat it with its password."""
    plain = [
        argument
        for previous, argument in pairwise(["", *arguments])
        if not argument.startswith("-") and (not previous.startswith("-") or _is_url(argument))
    ]
    is_group = bool(plain) and any(g.name == plain[0] for g in application().registered_groups)
    return any(map(_is_url, plain[3 if is_group else 2 :]))


def _is_url(argument: str) -> bool:
    return argument.startswith(("postgresql:/", "postgres:/")) and "@" in argument


def _show_version(is_asked_for: bool) -> None:
    if is_asked_for:
        from importlib.metadata import version

        print(f"canonlog {version('canonlog')}")
        raise typer.Exit


def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    pass
