"""The tour that `canonlog demo` gives. Every model reply in it is real."""

from collections.abc import Callable
from functools import partial

from rich.text import Text

from canonlog.cli import book_display, display
from canonlog.cli.conversation import Conversation
from canonlog.cli.output import Output
from canonlog.engine.book import (
    RunListener,
    RunOptions,
    load_plan,
    node_details,
    read_tree,
    run_book,
    start_book,
)
from canonlog.engine.llm import Model
from canonlog.engine.play import Task
from canonlog.engine.reading import Strictness
from canonlog.engine.store import Ledger, field_history, scratch_world, take_snapshot

_KEY = "obj:black-key"
_INSTRUCTIONS = (
    "Lin Zheng hands the black key to Shen Yan.",
    "Shen Yan gives the key to Mei, and Mei walks to the ferry.",
    "Zhao Qi offers Mei the sword.",
)
_LOST_THE_PLOT = "Lin Zheng gives the black key to Shen Yan."
_CANNED = {"name": "give", "args": {"giver": "Zhao Qi", "thing": _KEY, "receiver": "Shen Yan"}}
_BRIEF = {"premise": "A key changes hands at an inn.", "words": 120, "language": "en"}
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


def demonstrate(out: Output, model: Model) -> None:
    def heading(words: str) -> None:
        (out.note if out.as_json else out.show)(Text(f"\n{words}", "bold"))

    with scratch_world("narrative-example") as ledger:
        _drive_a_world(out, ledger, model, heading)
        _write_a_book(out, model, heading)
        heading(f"why {_KEY}.holder  (back in the first world)")
        changes = field_history(ledger, _KEY, "holder")
        out.result({"changes": [c.to_json() for c in changes]}, lambda: display.history(changes))


def _drive_a_world(
    out: Output, ledger: Ledger, model: Model, heading: Callable[[str], None]
) -> None:
    heading("The world, from the shipped domain narrative-example")
    cast = take_snapshot(ledger)
    out.result(cast.to_json(), lambda: display.entities(cast))

    conversation = Conversation(out, model)
    for instruction in _INSTRUCTIONS:
        heading(f'do "{instruction}"  (the reply comes from the model {model.name})')
        conversation.carry_out(ledger, Task(instruction))

    heading(f'do "{_LOST_THE_PLOT}"  (we forget who has it, and the model gets no hint)')
    outcome = conversation.carry_out(ledger, Task(_LOST_THE_PLOT))
    if not any(found.code in ("requirement", "constraint") for found in outcome.diagnostics):
        heading("act give  (the model earned no such bounce, so this is a canned call)")
        [receipt] = ledger.apply([{"actions": [_CANNED]}], "demo")
        out.result(receipt.to_json(), lambda: display.receipt(receipt))


def _write_a_book(out: Output, model: Model, heading: Callable[[str], None]) -> None:
    heading(
        f"book run  (a canned plan of two beats, in a fresh world; {model.name} writes and reads "
        "them, and --prose-check flag keeps faulty prose and flags it)"
    )
    with scratch_world("narrative-example") as ledger:
        start_book(ledger, _BRIEF)
        load_plan(ledger, _PLAN, "demo")
        options = RunOptions(workers=1, prose_check=Strictness.FLAG)
        listener = RunListener(lambda news: out.note(book_display.news(news)))
        run_book(ledger, options, listener, model=model)
        tree = read_tree(ledger)
        for beat in tree.beats():
            heading(f"book show {beat.path}")
            found = node_details(tree, beat.path)
            out.result(found.to_json(), partial(book_display.node, found))
