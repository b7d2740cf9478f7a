"""Turn a plain function into a command, with `--json`, `--debug` and the right exit status.

A command's first parameter is an `Output`. Each of the others is one of four things:

- an argument or option, annotated as Typer wants it (`options.py` has the shared ones);
- a `World`, which stands for WORLD and `--branch`, and is open while the command runs;
- a `SeenWorld`, which is that with `--role`, `--by` and `--as`, and restricted by them;
- a dataclass, which stands for the options that its fields are.

It returns False for a rejection, or for findings of severity error.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import fields, is_dataclass
from inspect import Parameter, Signature, signature
from typing import Annotated, Any, Concatenate, TypeAlias

import typer

from canonlog.cli import display, options
from canonlog.cli.output import Output
from canonlog.engine.errors import CanonlogError, InputError, RejectedError
from canonlog.world import World

Command: TypeAlias = Callable[Concatenate[Output, ...], bool | None]

SeenWorld: TypeAlias = Annotated[World, "as an observer sees it"]

REJECTED, BAD_INPUT, FAILED, INTERRUPTED = 1, 2, 3, 130

_Json = Annotated[bool, typer.Option("--json", help="Print results as JSON.")]
_Debug = Annotated[bool, typer.Option("--debug", help="Show the traceback of a failure.")]


class Subcommands:
    """A command such as `book`, made of the functions that it decorates."""

    def __init__(self, help: str) -> None:
        self.help = help
        self.commands: dict[str, Command] = {}

    def __call__(self, command: Command) -> Command:
        self.commands[command.__name__.rstrip("_").replace("_", "-")] = command
        return command


def typer_app(command: Command | Subcommands) -> typer.Typer:
    """Build the parser that runs a command."""
    settings = {"help_option_names": ["--help", "-h"]}
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    if isinstance(command, Subcommands):
        group = app.callback(help=command.help, no_args_is_help=True, context_settings=settings)
        group(lambda: None)
        for name, each in command.commands.items():
            app.command(name)(_runnable(each))
    else:
        app.command(context_settings=settings)(_runnable(command))
    return app


def exit_status(out: Output, work: Callable[[], bool | None], *, debug: bool = False) -> int:
    """Do `work`, report its failure if it fails, and return the exit status that it earns."""
    try:
        return REJECTED if work() is False else 0
    except KeyboardInterrupt:
        out.note("interrupted")
        return INTERRUPTED
    except (BrokenPipeError, typer.Exit, typer.Abort):
        raise
    except Exception as error:
        if debug:
            raise
        bug = CanonlogError(f"unexpected {type(error).__name__}: {error} (--debug shows where)")
        failure = error if isinstance(error, CanonlogError) else bug
    if out.as_json:
        diagnostics = [diagnostic.to_json() for diagnostic in failure.diagnostics]
        out.json({"ok": False, "seq": None, "error": failure.message, "diagnostics": diagnostics})
    out.note(display.failure(failure))
    if isinstance(failure, RejectedError):
        return REJECTED
    return BAD_INPUT if isinstance(failure, InputError) else FAILED


def _runnable(command: Command) -> Callable[..., None]:
    """A function whose signature is the flat list of arguments and options that Typer reads."""
    _, *own = signature(command).parameters.values()

    def call(out: Output, given: dict[str, Any]) -> bool | None:
        with ExitStack() as stack:
            for name, kind in ((each.name, each.annotation) for each in own):
                if kind in (World, SeenWorld):
                    world = World.open(given[name], branch=given.pop("branch"), on_note=out.note)
                    given[name] = stack.enter_context(world)
                    if kind is SeenWorld:
                        given[name] = _gathered(options.ObserverOptions, given).of(world)
                elif isinstance(kind, type) and is_dataclass(kind):
                    given[name] = _gathered(kind, given)
            return command(out, **given)

    def run(*, as_json: bool, debug: bool, **given: Any) -> None:
        out = Output(as_json=as_json)
        raise typer.Exit(exit_status(out, lambda: call(out, given), debug=debug))

    flat = [each.replace(kind=Parameter.KEYWORD_ONLY) for each in _flattened(own)]
    vars(run)["__signature__"] = Signature(flat)
    run.__annotations__ = {each.name: each.annotation for each in flat}
    run.__doc__ = command.__doc__
    return run


def _gathered(kind: type[Any], given: dict[str, Any]) -> Any:
    return kind(**{field.name: given.pop(field.name) for field in fields(kind)})


def _flattened(parameters: list[Parameter]) -> Iterator[Parameter]:
    for each in parameters:
        if each.annotation in (World, SeenWorld):
            yield each.replace(annotation=options.WorldName)
        elif isinstance(each.annotation, type) and is_dataclass(each.annotation):
            yield from signature(each.annotation).parameters.values()
        else:
            yield each
    if any(each.annotation is SeenWorld for each in parameters):
        yield from signature(options.ObserverOptions).parameters.values()
    if any(each.annotation in (World, SeenWorld) for each in parameters):
        yield Parameter("branch", Parameter.KEYWORD_ONLY, default=None, annotation=options.Branch)
    yield Parameter("as_json", Parameter.KEYWORD_ONLY, default=False, annotation=_Json)
    yield Parameter("debug", Parameter.KEYWORD_ONLY, default=False, annotation=_Debug)
