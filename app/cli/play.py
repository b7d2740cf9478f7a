"""The commands that have a model change a world: `do`, `play` and `context`."""

import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

from rich.text import Text
from typer import Argument, Exit, Option

from canonlog import Game, InputError, World
from canonlog.cli import display, options, run
from canonlog.cli.game import VIEWS, GameShell
from canonlog.cli.output import Output
from canonlog.cli.terminal import Shell
from canonlog.compiler import OWNER, suggest
from canonlog.engine.play import (
    DEFAULT_ATTEMPTS,
    DEFAULT_BUDGET,
    MAX_ATTEMPTS,
    Outcome,
    typed_calls,
)
from canonlog.engine.reading import Strictness
from canonlog.engine.store import Head
from canonlog.engine.text import name_of

_GO_ON = "Go on with what comes next."
# In `play`, these run as they do from the shell, on its world.
_SHELL_COMMANDS = {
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
_ALL_COMMANDS = _SHELL_COMMANDS | dict.fromkeys(VIEWS, "")
_ALL_COMMANDS |= {"retry": "[INSTRUCTION]", "as": "[CHAR]", "help": "", "quit": ""}
_MOST_NAMES = 2000
# These take --role and --as. The others, which show or move the whole world, are not for a role.
_FILTERED = ("state", "why", "log", "diff", "rules", "rejections", "context")
_CHOOSES_WHO = re.compile(r"--(role|by|as|branch)(=|$)")
_PROSE_FLAGS = {None: [], True: ["--prose"], False: ["--no-prose"]}

Attempts = Annotated[
    int, Option(metavar="N", min=1, max=MAX_ATTEMPTS, help="The first try and the retries.")
]
_Instruction = Annotated[str, Argument(help="What happens, in your own words.")]


@dataclass
class _RequestOptions:
    """The options that shape the first request."""

    viewpoint: options.Viewpoint = None
    budget: Annotated[
        int | None,
        Option(
            metavar="TOKENS", help="The most that a request may hold: 3,000, or 6,000 in a game."
        ),
    ] = None
    prose: Annotated[
        bool | None, Option(help="Ask for a scene too. By default the domain decides.")
    ] = None
    model: options.ModelName = None
    base_url: options.BaseUrl = None


@dataclass
class TurnOptions(_RequestOptions):
    """The options that `do` and `play` share. Their names are the keywords of `World.do`."""

    timeout: options.Timeout = None
    attempts: Attempts = DEFAULT_ATTEMPTS
    prose_check: Annotated[
        Strictness | None,
        Option(help="A scene at odds with its changes is retried, or with flag only warned of."),
    ] = None
    by: options.ByOrDefault = None
    role: options.Role = None


def do(
    out: Output,
    world: World,
    instruction: _Instruction,
    turn: TurnOptions,
    dry_run: options.DryRun = False,
) -> bool:
    """Have a model turn an instruction into a transaction. A rejection goes back to it."""
    return take_turn(out, world, instruction, turn, dry_run=dry_run).ok


@dataclass
class _GameOptions:
    """The options that make a world a game."""

    player: Annotated[
        str | None, Option(metavar="CHAR", help="Play as this one, with a referee and a narrator.")
    ] = None
    premise: Annotated[
        str | None, Option(metavar="TEXT", help="Have the model make WORLD, a new game, from this.")
    ] = None
    domain: Annotated[
        str, Option(metavar="NAME|FILE", help="The rules of the game that --premise makes.")
    ] = "adventure"


def play(
    out: Output,
    world: options.WorldName,
    game: _GameOptions,
    turn: TurnOptions,
    branch: options.Branch = None,
) -> None:
    """Play a game, or say what happens a line at a time, and get each scene with its changes."""
    endpoint: dict[str, Any] = {key: vars(turn)[key] for key in ("model", "base_url", "timeout")}
    if game.premise is not None:
        if World.exists(world):
            raise InputError("--premise makes a new world, and this one exists: leave it out")
        with World.scratch(game.domain, on_note=out.note) as rules:
            rules.load_model(**endpoint)
            with out.waiting("the model is making a world"):
                World.create(world, rules.design(game.premise, **endpoint)).close()
    with World.open(world, branch=branch, on_note=out.note) as opened:
        if game.player or (opened.is_game and turn.role is None):
            if turn.role:
                raise InputError("a game has a player in place of a role: leave out --role")
            settings = endpoint | {key: vars(turn)[key] for key in ("budget", "attempts", "by")}

            def game_of(player: str | None) -> Game:
                return opened.game(player or game.player or turn.viewpoint, **settings)

            shell = GameShell(out, opened, game_of)
            shell.welcome(is_new=game.premise is not None)
            raise Exit(shell.run())
        # A viewpoint, a budget or a model that would fail every turn is refused before the first.
        shown = {key: vars(turn)[key] for key in vars(_RequestOptions())}
        opened.for_a_model(turn.role, turn.by).first_request(_GO_ON, **shown)
        turn.viewpoint = turn.viewpoint and opened.resolve(turn.viewpoint)
        raise Exit(_AuthorShell(out, opened, world, branch, turn).run())


def context(
    out: Output,
    world: World,
    asked: _RequestOptions,
    instruction: _Instruction = _GO_ON,
    role: options.Role = None,
    by: options.By = "user",
) -> None:
    """Print exactly what `do` would send to the model first. No model is called."""
    world = world if role is None else world.as_role(role, by)
    request = world.first_request(instruction, **vars(asked))
    messages, schema, tokens, left_out = request
    parts = (Text.assemble((f"[{m['role']}]\n", "bold"), m["content"], "\n") for m in messages)
    out.result(request._asdict(), lambda: display.lines(parts))
    if not out.as_json:
        budget = asked.budget or DEFAULT_BUDGET
        size = f"about {tokens:,} of {budget:,} tokens{', with the schema' * bool(schema)}"
        entities = display.counted(left_out["entities"], "entity", "entities")
        out.note(f"{size}; {entities} and {display.counted(left_out['rules'], 'rule')} left out")


def take_turn(
    out: Output, world: World, instruction: str, turn: TurnOptions, *, dry_run: bool = False
) -> Outcome:
    """Give a model an instruction, and show each attempt as it is judged."""

    def show_rejected(outcome: Outcome) -> None:
        out.note(_described(seen, outcome, f"attempt {outcome.attempts} of {turn.attempts}: "))

    # It is refused before a model is fetched.
    seen = world.for_a_model(turn.role, turn.by, turn.viewpoint)
    world.load_model(turn.model, turn.base_url, turn.timeout)  # A download has its own display.
    with out.waiting("the model is writing"):
        outcome = world.do(instruction, **vars(turn), dry_run=dry_run, on_retry=show_rejected)
    out.verdict(outcome, lambda: _described(seen, outcome))
    return outcome


def _described(world: World, outcome: Outcome, label: str = "") -> Text:
    """A scene that was not accepted did not happen, and so is not told."""
    if outcome.is_idle:
        remarks = map(display.diagnostic, outcome.diagnostics)
        return display.lines([Text.assemble(label, ("nothing changes", "bold green")), *remarks])
    scene = [Text(f"{outcome.text}\n", "italic")] if outcome.ok and outcome.text else []
    selected = (selection.summary for selection in outcome.selections)
    return display.lines([*scene, *selected, display.receipt(outcome, label, world=world)])


class _AuthorShell(Shell):
    """`play` on a world that is no game. A line is an instruction, or after a / a command."""

    def __init__(
        self, out: Output, world: World, path: str, branch: str | None, turn: TurnOptions
    ) -> None:
        super().__init__(out)
        self.world, self.path, self.turn = world, path, turn
        # With none, each line goes to the branch that is then current.
        self.branch = branch
        self._instruction = ""
        # Where the last instruction left the log, if it was accepted.
        self._last_scene: Head | None = None

    def completions(self) -> Iterable[str]:
        seen = self._seen(self.world.on_branch(self.branch))
        names = (name_of(*each) for each in seen.state(limit=_MOST_NAMES).entities.items())
        return [*(f"/{name}" for name in (*_ALL_COMMANDS, *seen.compiled_domain().actions)), *names]

    def take_line(self, line: str) -> None:
        name, _, rest = line[1:].partition(" ")
        world, rest = self.world.on_branch(self.branch), rest.strip()
        if not line.startswith("/"):
            self._carry_out(world, line)
        elif self.turn.role not in (None, OWNER) and name not in (*_FILTERED, "help"):
            raise InputError(f"the role {self.turn.role} has only /{', /'.join(_FILTERED)}")
        elif name == "retry":
            self._retry(world, rest)
        elif name == "help":
            usages = (f"/{name} {usage}".rstrip() for name, usage in _ALL_COMMANDS.items())
            self.out.note(display.lines(usages))
        elif name == "as":
            viewer = self.turn.viewpoint = world.resolve(rest) if rest else None
            sight = f"what {viewer} knows" if viewer else "everything"
            self.out.note(f"the model now sees {sight}")
        elif name in _SHELL_COMMANDS:
            typed = _arguments(name, rest)
            if self.turn.role and typed[:1] != ["--"] and any(map(_CHOOSES_WHO.match, typed)):
                raise InputError("the role, the caller and the branch of a game are fixed")
            status = run([name, self.path, *self._options(name), *typed])
            self.statuses.add(status)
            if status == 0 and name in ("undo", "switch"):
                self.branch = None
        else:
            self._as_in_a_game(world, name, rest)

    def _as_in_a_game(self, world: World, name: str, rest: str) -> None:
        """A look around, or an action with all of its arguments."""
        if name in VIEWS:
            if not self.turn.viewpoint:
                raise InputError(f"/{name} shows what one character sees: first type /as CHAR")
            VIEWS[name](self.out, world.game(self.turn.viewpoint))
        elif name in (actions := world.compiled_domain().actions):
            entities = self._seen(world).state(limit=_MOST_NAMES).entities
            call, *others = typed_calls(actions[name], rest, entities)
            if others:
                raise InputError("several have that name: give an ID")
            receipt = self._seen(world).apply({"actions": [call]}, by=self.turn.by or "user")
            self.out.verdict(receipt, lambda: display.receipt(receipt, world=self._seen(world)))
        else:
            raise InputError(f"there is no /{name}: {suggest(name, [*_ALL_COMMANDS, *actions])}")

    def _seen(self, world: World) -> World:
        turn = self.turn
        return options.ObserverOptions(turn.role, turn.by or "user", turn.viewpoint).of(world)

    def _carry_out(self, world: World, instruction: str) -> None:
        self._instruction, self._last_scene = instruction, None
        if take_turn(self.out, world, instruction, self.turn).seq is not None:
            self._last_scene = world.head

    def _retry(self, world: World, instruction: str) -> None:
        """The last scene is undone first, so that the new one inherits nothing from it."""
        if not self._instruction:
            raise InputError("there is nothing to retry yet")
        if world.head == self._last_scene:
            was, scene, self.branch = world.branch, world.seq, None
            world.undo()
            self.out.note(f"undid event {scene}: now on {world.branch}, and {was} is as it was")
        self._carry_out(world, instruction or self._instruction)

    def _options(self, command: str) -> list[str]:
        flags, turn = ["--json"] if self.out.as_json else [], self.turn
        if self.branch and command != "switch":
            flags += ["--branch", self.branch]
        if command == "context":
            given = {"--budget": turn.budget, "--model": turn.model, "--base-url": turn.base_url}
            flags += (str(word) for pair in given.items() if pair[1] for word in pair)
            flags += _PROSE_FLAGS[turn.prose]
        if command in _FILTERED:
            who = {"--as": turn.viewpoint, "--role": turn.role, "--by": turn.by}
            flags += (word for flag, value in who.items() if value for word in (flag, value))
        return flags


def _arguments(command: str, typed: str) -> list[str]:
    """A name with spaces or an apostrophe needs no quotes where it is all that is typed."""
    is_one_name = command != "diff" and typed[:1].isalnum() and " --" not in typed
    if is_one_name or (command == "context" and typed and not typed.startswith("--")):
        return ["--", typed]
    try:
        return shlex.split(typed)
    except ValueError as error:
        raise InputError(f"cannot read the command: {error}") from None
