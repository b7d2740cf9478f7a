"""The prompt of `play`. A line is an instruction; one that starts with / is a command."""

import shlex
import sys
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from canonlog.cli import display, run
from canonlog.cli.command import FAILED, INTERRUPTED, exit_status
from canonlog.cli.conversation import Conversation
from canonlog.compiler import suggest
from canonlog.engine.errors import InputError
from canonlog.engine.play import Task
from canonlog.engine.store import (
    Head,
    as_input_error,
    known_id,
    open_world,
    undo_steps,
)

# These run as they do from the shell, on this world.
_COMMANDS = {
    "state": "[ID|GLOB]",
    "why": "ID.FIELD",
    "log": "[--last N]",
    "diff": "SEQ|BRANCH [SEQ|BRANCH]",
    "undo": "[-n N]",
    "branches": "",
    "switch": "BRANCH|-",
    "rules": "",
    "rejections": "",
    "audit": "",
    "context": "[INSTRUCTION]",
}
_OWN = {"retry": "[INSTRUCTION]", "as": "[CHAR]", "help": "", "quit": ""}
_PROSE_FLAGS = {None: [], True: ["--prose"], False: ["--no-prose"]}


@dataclass
class Game:
    conversation: Conversation
    world: str
    branch: str | None
    task: Task
    # Where the last instruction left the log, if it was accepted.
    _last_scene: Head | None = None
    _statuses: set[int] = field(default_factory=set)

    def run(self) -> int:
        """A failed turn is reported, and the game goes on. Gives the exit status: where no person
        is typing, that tells of an endpoint or a store that failed, and Ctrl-C ends the game."""
        out, is_piped = self.conversation.out, not sys.stdin.isatty()
        if not is_piped:
            with suppress(ImportError):
                import readline  # noqa: F401 - It gives `input` a history and line editing.
            out.note("Say what happens. /help lists the commands, and /quit leaves.")
        while (line := self._next_line()) not in ("/quit", "/exit", "/q"):
            if line:
                self._statuses.add(exit_status(out, partial(self._take_turn, line)))
            if is_piped and INTERRUPTED in self._statuses:
                return INTERRUPTED
        return FAILED if is_piped and FAILED in self._statuses else 0

    def _next_line(self) -> str:
        is_typed = sys.stdin.isatty() and sys.stdout.isatty()
        try:
            return input("> " if is_typed else "").strip().removeprefix("\ufeff")
        except (EOFError, KeyboardInterrupt):
            return "/quit"
        except UnicodeDecodeError:
            raise InputError("standard input is not UTF-8 text") from None

    def _take_turn(self, line: str) -> None:
        name, _, rest = line[1:].partition(" ")
        if not line.startswith("/"):
            self._carry_out(line)
        elif name == "retry":
            self._retry(rest.strip())
        elif name == "help":
            usages = (f"/{name} {usage}".rstrip() for name, usage in (_COMMANDS | _OWN).items())
            self.conversation.out.note(display.lines(usages))
        elif name == "as":
            self._see_as(rest.strip())
        elif name in _COMMANDS:
            arguments = _arguments(name, rest.strip())
            status = run([name, self.world, *self._options(name), *arguments])
            self._statuses.add(status)
            if status == 0 and name in ("undo", "switch"):
                self.branch = None  # The game follows the branch that is now current.
        else:
            raise InputError(f"there is no /{name}: {suggest(name, _COMMANDS | _OWN)}")

    def _carry_out(self, instruction: str) -> None:
        self.task, self._last_scene = replace(self.task, instruction=instruction), None
        with open_world(self.world, self.branch) as ledger:
            if self.conversation.carry_out(ledger, self.task).seq is not None:
                self._last_scene = ledger.head()

    def _retry(self, instruction: str) -> None:
        """The last scene is undone first, so that the new one inherits nothing from it."""
        if not self.task.instruction:
            raise InputError("there is nothing to retry yet")
        with open_world(self.world, self.branch) as ledger:
            if ledger.head() == self._last_scene:
                earlier, [scene], _ = undo_steps(ledger)
                self.branch = None
                where = f"now on {earlier.branch}, and {ledger.branch} is as it was"
                self.conversation.out.note(f"undid event {scene.seq}: {where}")
        self._carry_out(instruction or self.task.instruction)

    def _see_as(self, name: str) -> None:
        opened = open_world(self.world, self.branch)
        with opened as ledger, ledger.view() as view, as_input_error():
            viewer = known_id(view.state, name) if name else None
        self.task = replace(self.task, viewpoint=viewer)
        seen = f"what {viewer} knows" if viewer else "everything"
        self.conversation.out.note(f"the model now sees {seen}")

    def _options(self, command: str) -> list[str]:
        options = ["--json"] if self.conversation.out.as_json else []
        if self.branch and command != "switch":
            options += ["--branch", self.branch]
        if command == "context":
            options += ["--budget", str(self.task.budget)]
            options += ["--as", self.task.viewpoint] if self.task.viewpoint else []
            options += ["--model", self.conversation.model.name]
            options += _PROSE_FLAGS[self.task.with_text]
        return options


def _arguments(command: str, typed: str) -> list[str]:
    """A name with spaces or an apostrophe needs no quotes where it is all that is typed."""
    is_one_name = command != "diff" and typed[:1].isalnum() and " --" not in typed
    if is_one_name or (command == "context" and typed and not typed.startswith("--")):
        return ["--", typed]
    try:
        return shlex.split(typed)
    except ValueError as error:
        raise InputError(f"cannot read the command: {error}") from None
