"""`play` on a world that is a game: each line is a turn, shown as the player sees it."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import partial
from typing import Any, NamedTuple

from rich.text import Text

from canonlog import InputError, World
from canonlog.cli import display
from canonlog.cli.output import Output
from canonlog.cli.terminal import Shell
from canonlog.compiler import suggest
from canonlog.engine.play import Sighting, Turn, capitalized, usage_of
from canonlog.world.game import Game

_COMMANDS = {
    "look": "",
    "inventory": "",
    "recap": "",
    "retry": "[INSTRUCTION]",
    "undo": "",
    "export": "FILE",
    "as": "CHAR",
    "help": "",
    "quit": "",
}


class GameShell(Shell):
    """The prompt of a game. `game_of` gives the game of a character, or with None the usual one."""

    def __init__(self, out: Output, world: World, game_of: Callable[[str | None], Game]) -> None:
        super().__init__(out)
        self._world, self._game_of, self._game = world, game_of, game_of(None)

    def welcome(self, *, is_new: bool) -> None:
        """Start with a recap, or with the opening scene if there is one to tell."""
        if self._game.has_begun:
            show_recap(self.out, self._game)
        elif is_new or self._game.has_opening:
            self._tell(self._game.begin)
        self._greet()
        if not self.out.as_json:
            show_look(self.out, self._game)

    def take_line(self, line: str) -> None:
        name, _, rest = line[1:].partition(" ")
        game, rest = self._game, rest.strip()
        if not line.startswith("/"):
            self._tell(partial(game.turn, line))
        elif name in VIEWS:
            VIEWS[name](self.out, game)
        elif name == "retry":
            self._tell(partial(game.retry, rest))
        elif name == "undo":
            self._world.undo()
            self.out.result(
                {"seq": self._world.seq, "branch": self._world.branch}, lambda: "undone"
            )
        elif name == "export" and rest:
            rest, is_forced = rest.removesuffix(" --force"), rest.endswith(" --force")
            scenes = game.export(rest, force=is_forced)
            said = f"wrote {display.counted(scenes, 'scene')} to {rest}"
            self.out.result({"file": rest, "scenes": scenes}, lambda: said)
        elif name == "as":
            self._game = self._game_of(rest or None)
            show_look(self.out, self._game)
        elif name in game.actions:
            self._show(game.act(line[1:]), is_told=False)
        elif name in _COMMANDS:
            usages = [f"{name} {usage}".strip() for name, usage in _COMMANDS.items()]
            usages += (usage_of(action, has_doer=True) for action in game.actions.values())
            self.out.result({"commands": usages}, lambda: display.lines(f"/{u}" for u in usages))
        else:
            raise InputError(f"there is no /{name}: {suggest(name, [*_COMMANDS, *game.actions])}")

    def completions(self) -> Iterable[str]:
        return [*(f"/{name}" for name in (*_COMMANDS, *self._game.actions)), *self._game.names()]

    def _greet(self) -> None:
        while turn := self._game.greet():
            self._tell(lambda on_text, turn=turn: turn)
            if not turn.ok:
                break

    def _tell(self, play: Callable[..., Turn]) -> None:
        with self.out.streaming("the story goes on") as on_text:
            turn = play(on_text=on_text)
            on_text(turn.text)
        self._show(turn, is_told=True)

    def _show(self, turn: Turn, *, is_told: bool) -> None:
        """Under the prose come the facts: what happened, the dice, and what changed."""
        if self.out.as_json:
            self.out.json(turn.to_json())
            return
        style, indent = ("dim", "  ") if is_told else ("", "")
        is_silent = not (is_told or turn.reports or turn.changes)
        reports = [turn.text] if is_silent else turn.reports
        lines = [Text(indent + each, style) for each in reports]
        dice = (
            str(r) if list(r.faces) != [r.total] else f"{r.dice} = {r.total}" for r in turn.dice
        )
        lines += [Text(f"  dice: {'; '.join(dice)}", "cyan")] if turn.dice else []
        lines += [Text(f"  {each}", "yellow") for each in turn.changes]
        lines += [Text(f"\n{turn.ending}\n\nThe end.", "bold")] if turn.ending else []
        self.out.show(display.lines([*lines, *map(display.diagnostic, turn.diagnostics), ""]))


def show_look(out: Output, game: Game) -> None:
    """Print where the player is."""
    look = game.look()
    heading = [_sighting(look.place, "")] if look.place else []
    out.result(_as_json(look), lambda: display.lines([*heading, *map(_sighting, look.here), ""]))


def show_inventory(out: Output, game: Game) -> None:
    """Print how the player stands, and what they carry."""
    player, carried = inventory = game.inventory()
    lines = [_sighting(player, ""), *map(_sighting, carried), Text()]
    out.result(_as_json(inventory), lambda: display.lines(lines))


def show_recap(out: Output, game: Game) -> None:
    """Print the story so far."""
    journal, learned, scene, ending = recap = game.recap()
    lines: list[Text | str] = [Text("The story so far", "bold"), *map(_sighting, journal)]
    lines += (f"  You have learned that {each}." for each in learned)
    lines += (Text(f"\n{each}", "italic") for each in (scene, ending) if each)
    out.result(_as_json(recap), lambda: display.lines([*lines, ""]))


VIEWS = {"look": show_look, "inventory": show_inventory, "recap": show_recap}


def _sighting(seen: Sighting, indent: str = "  ") -> Text:
    rest = " ".join(filter(None, [seen.definition, *seen.states]))
    return Text.assemble(indent, (capitalized(seen.name), "bold"), f": {rest}" if rest else "")


def _as_json(result: NamedTuple) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(plain, value))
        return asdict(value) if isinstance(value, Sighting) else value

    return {key: plain(value) for key, value in result._asdict().items()}
