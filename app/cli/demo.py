"""The tour that `canonlog demo` gives. Every model reply in it is real."""

from functools import partial
from typing import Any

from rich.text import Text

from canonlog import World
from canonlog.cli import book_display, display, options
from canonlog.cli.output import Output
from canonlog.cli.play import TurnOptions, take_turn

_DOMAIN = "narrative-example"
_KEY = "obj:black-key"
_INSTRUCTIONS = (
    "Lin Zheng hands the black key to Shen Yan.",
    "Shen Yan gives the key to Mei, and Mei walks to the ferry.",
    "Zhao Qi offers Mei the sword.",
)
_LOST_THE_PLOT = "Lin Zheng gives the black key to Shen Yan."
_BEATS = [
    {
        "instruction": "At the inn, Lin Zheng gives the black key to Shen Yan.",
        "actions": [
            {"name": "give", "args": {"giver": "Lin", "thing": _KEY, "receiver": "Shen Yan"}}
        ],
    },
    {"instruction": "Alone at night, Shen Yan hides the black key in her sleeve."},
]
_PLAN = {
    "metadata": {"title": "The Black Key"},
    "macro_arc": [{"title": "", "chapters": [{"title": "Dusk", "beats": _BEATS}]}],
}


def demo(
    out: Output,
    model: options.ModelName = "local",
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = None,
) -> None:
    """Watch a model drive a world and write a tiny book. It needs no API key, and saves nothing."""
    endpoint: dict[str, Any] = {"model": model, "base_url": base_url, "timeout": timeout}
    with World.scratch(_DOMAIN, on_note=out.note) as world:
        name = world.load_model(**endpoint)
        _drive(out, world, name, TurnOptions(**endpoint))
        changes = world.why(_KEY, "holder")
    with World.scratch(_DOMAIN, on_note=out.note) as world:
        _write_a_book(out, world, name, endpoint)
    _heading(out, f"why {_KEY}.holder  (back in the first world)")
    out.result({"changes": [c.to_json() for c in changes]}, lambda: display.history(changes))


def _drive(out: Output, world: World, model: str, turn: TurnOptions) -> None:
    _heading(out, f"The world, from the shipped domain {_DOMAIN}")
    cast = world.state()
    out.result(cast.to_json(), lambda: display.entities(cast))

    for instruction in _INSTRUCTIONS:
        _heading(out, f'do "{instruction}"  (the reply comes from the model {model})')
        take_turn(out, world, instruction, turn)

    _heading(out, f'do "{_LOST_THE_PLOT}"  (we forget who has it, and the model gets no hint)')
    outcome = take_turn(out, world, _LOST_THE_PLOT, turn)
    if not any(found.code in ("requirement", "constraint") for found in outcome.diagnostics):
        _heading(out, "act give  (the model broke no rule, so this is a canned call)")
        receipt = world.act("give", giver="Zhao Qi", thing=_KEY, receiver="Shen Yan", by="demo")
        out.result(receipt.to_json(), lambda: display.receipt(receipt, world=world))


def _write_a_book(out: Output, world: World, model: str, endpoint: dict[str, Any]) -> None:
    _heading(
        out,
        f"book run  (a canned plan of two beats, in a fresh world; {model} writes and reads "
        "them, and --prose-check flag keeps faulty prose and flags it)",
    )
    world.book.new("A key changes hands at an inn.", 120, language="en")
    world.book.load(_PLAN, by="demo")
    world.book.run(
        workers=1,
        prose_check="flag",
        on_progress=lambda made: out.note(book_display.progress(made)),
        **endpoint,
    )
    for beat in world.book.tree().beats():
        _heading(out, f"book show {beat.path}")
        found = world.book.show(beat.path)
        out.result(found.to_json(), partial(book_display.node, found))


def _heading(out: Output, words: str) -> None:
    (out.note if out.as_json else out.show)(Text(f"\n{words}", "bold"))
