"""The tour that `canonlog demo` gives. Every model reply in it is real."""

from rich.text import Text

from canonlog.cli import display
from canonlog.cli.conversation import Conversation
from canonlog.cli.output import Output
from canonlog.engine.log import queries, worlds
from canonlog.engine.loop.prompt import Task
from canonlog.engine.model.model import Model

_KEY = "obj:black-key"
_INSTRUCTIONS = (
    "Lin Zheng hands the black key to Shen Yan.",
    "Shen Yan gives the black key to Mei.",
    "Mei walks to the ferry.",
)
_LOST_THE_PLOT = {
    "state_changes": [
        {"object": _KEY, "field": "holder", "from": "char:zhao-qi", "to": "char:mei"},
    ]
}


def demonstrate(out: Output, model: Model) -> None:
    def heading(words: str) -> None:
        (out.note if out.as_json else out.show)(Text(f"\n{words}", "bold"))

    with worlds.scratch("narrative-example") as ledger:
        heading("The world, from the shipped domain narrative-example")
        cast = queries.snapshot(ledger)
        out.result(cast.to_json(), lambda: display.entities(cast))

        conversation = Conversation(out, model)
        for instruction in _INSTRUCTIONS:
            heading(f'do "{instruction}"  (the reply comes from the model {model.name})')
            conversation.carry_out(ledger, Task(instruction))

        heading("apply  (a canned transaction, which wrongly says that Zhao Qi has the key)")
        [receipt] = ledger.apply([_LOST_THE_PLOT], "demo")
        out.result(receipt.to_json(), lambda: display.receipt(receipt))

        heading(f"state {_KEY}")
        key = queries.snapshot(ledger, _KEY)
        out.result(key.to_json(), lambda: display.entities(key))

        heading(f"why {_KEY}.holder")
        changes = queries.why(ledger, _KEY, "holder")
        out.result({"changes": [c.to_json() for c in changes]}, lambda: display.history(changes))
