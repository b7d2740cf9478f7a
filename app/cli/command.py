"""What all commands share: `--json`, `--debug`, and the exit status of each kind of failure."""

import inspect
from collections.abc import Callable
from enum import StrEnum
from typing import Annotated, Any, Concatenate, TypeAlias

import typer

from canonlog.cli import display
from canonlog.cli.output import Output
from canonlog.engine.errors import CanonlogError, InputError, RejectedError

# It returns False for a rejection, or for findings of severity error.
Command: TypeAlias = Callable[Concatenate[Output, ...], bool | None]

REJECTED, BAD_INPUT, FAILED, INTERRUPTED = 1, 2, 3, 130

_SHARED = [
    inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=False,
        annotation=Annotated[bool, typer.Option(flag, help=help)],
    )
    for name, flag, help in (
        ("as_json", "--json", "Print results as JSON."),
        ("debug", "--debug", "Show the traceback of a failure."),
    )
]


class Panel(StrEnum):
    """The headings of `--help`, in order."""

    START = "Start"
    CHANGE = "Change a world"
    LOOK = "Look at a world"
    PROSE = "Prose and books"
    TABLES = "Tables"
    HISTORY = "Branches and revision"
    CHECK = "Check"
    UPKEEP = "Upkeep"
    REFERENCE = "Reference"


class Commands:
    """Decorates commands. With a `name`, they are subcommands: `canonlog NAME COMMAND`.

    A command is named as its function is, less a trailing underscore. Every run imports every
    command's module, so what only one command needs is imported inside it.
    """

    def __init__(self, panel: Panel, name: str | None = None, help: str | None = None) -> None:
        self.panel = panel
        self._name, self._help = name, help
        self._commands: dict[str, Command] = {}

    def __call__(self, command: Command) -> Command:
        self._commands[command.__name__.rstrip("_").replace("_", "-")] = command
        return command

    @property
    def names(self) -> list[str]:
        """What may follow `canonlog`."""
        return [self._name] if self._name else list(self._commands)

    def add_to(self, app: typer.Typer, only: str | None = None) -> None:
        if self._name:
            group = typer.Typer(help=self._help, no_args_is_help=True)
            app.add_typer(group, name=self._name, rich_help_panel=self.panel)
            app = group
        for name, command in self._commands.items():
            if self._name or only in (None, name):
                app.command(name, rich_help_panel=self.panel)(_runnable(command))


def reporting_failures(out: Output, work: Callable[[], bool | None], *, debug: bool = False) -> int:
    """Gives the exit status."""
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
        failure = error if isinstance(error, CanonlogError) else _as_bug(error)
    if out.as_json:
        diagnostics = [diagnostic.to_json() for diagnostic in failure.diagnostics]
        out.json({"ok": False, "seq": None, "error": failure.message, "diagnostics": diagnostics})
    out.note(display.failure(failure))
    if isinstance(failure, RejectedError):
        return REJECTED
    return BAD_INPUT if isinstance(failure, InputError) else FAILED


def _as_bug(error: Exception) -> CanonlogError:
    return CanonlogError(f"unexpected {type(error).__name__}: {error} (--debug shows where)")


def _runnable(command: Command) -> Callable[..., None]:
    def run(*, as_json: bool, debug: bool, **arguments: Any) -> None:
        out = Output(as_json=as_json)
        raise typer.Exit(reporting_failures(out, lambda: command(out, **arguments), debug=debug))

    _, *own = inspect.signature(command).parameters.values()
    parameters = [*own, *_SHARED]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    run.__doc__ = command.__doc__
    return run
