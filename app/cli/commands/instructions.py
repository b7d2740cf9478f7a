"""Have a model change a world."""

from contextlib import ExitStack
from dataclasses import replace
from typing import Annotated

from rich.text import Text
from typer import Argument, Exit, Option

from canonlog.cli import display, options
from canonlog.cli.conversation import Conversation
from canonlog.cli.output import Output
from canonlog.engine.llm import capabilities_of, choose_model, connect, request_size
from canonlog.engine.play import DEFAULT_ATTEMPTS, DEFAULT_BUDGET, Proposer, Task, proposer_for
from canonlog.engine.reading import Strictness
from canonlog.engine.store import Ledger, open_world

_INSTRUCTION_HELP = "What happens, in your own words."
_GO_ON = "Go on with what comes next."
_Viewpoint = Annotated[
    str | None, Option("--as", metavar="CHAR", help="Show the model only what this one knows.")
]
_Budget = Annotated[
    int, Option(metavar="TOKENS", help="The most that a request may hold, with its schema.")
]
_Prose = Annotated[
    bool | None,
    Option("--prose/--no-prose", help="Ask for a scene too. By default the domain decides."),
]
_ProseCheck = Annotated[
    Strictness | None,
    Option(help="A scene at odds with its changes is bounced, or with flag only warned of."),
]
_By = Annotated[
    str | None, Option("--by", metavar="WHO", help="Who rules see as $by, if not model:NAME.")
]


def do(
    out: Output,
    world: options.WorldName,
    instruction: Annotated[str, Argument(help=_INSTRUCTION_HELP)],
    attempts: options.Attempts = DEFAULT_ATTEMPTS,
    viewpoint: _Viewpoint = None,
    budget: _Budget = DEFAULT_BUDGET,
    prose: _Prose = None,
    prose_check: _ProseCheck = None,
    dry_run: options.DryRun = False,
    by: _By = None,
    model: options.ModelName = None,
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = None,
    branch: options.Branch = None,
) -> bool:
    """Have a model turn an instruction into a transaction. A rejection goes back to it."""
    task = Task(instruction, viewpoint, budget, prose, prose_check)
    with ExitStack() as stack:
        ledger = stack.enter_context(open_world(world, branch))
        connected = stack.enter_context(connect(choose_model(model, base_url, timeout), out.note))
        return Conversation(out, connected, attempts, by, dry_run).carry_out(ledger, task).ok


def play(
    out: Output,
    world: options.WorldName,
    attempts: options.Attempts = DEFAULT_ATTEMPTS,
    viewpoint: _Viewpoint = None,
    budget: _Budget = DEFAULT_BUDGET,
    prose: _Prose = None,
    prose_check: _ProseCheck = None,
    by: _By = None,
    model: options.ModelName = None,
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = None,
    branch: options.Branch = None,
) -> None:
    """Say what happens, a line at a time, and get each scene with its changes."""
    from canonlog.cli.game import Game

    task = Task("", viewpoint, budget, prose, prose_check)
    with open_world(world, branch) as ledger:
        # A viewpoint or a budget that would fail every turn is refused before the first.
        viewer = _proposer(
            ledger, replace(task, instruction=_GO_ON), model, base_url
        ).task.viewpoint
    with connect(choose_model(model, base_url, timeout), out.note) as connected:
        conversation = Conversation(out, connected, attempts, by)
        raise Exit(Game(conversation, world, branch, replace(task, viewpoint=viewer)).run())


def context(
    out: Output,
    world: options.WorldName,
    instruction: Annotated[str, Argument(help=_INSTRUCTION_HELP)] = _GO_ON,
    viewpoint: _Viewpoint = None,
    budget: _Budget = DEFAULT_BUDGET,
    prose: _Prose = None,
    model: options.ModelName = None,
    base_url: options.BaseUrl = None,
    branch: options.Branch = None,
) -> None:
    """Print exactly what `do` would send to the model first. No model is called."""
    with open_world(world, branch) as ledger:
        proposer = _proposer(ledger, Task(instruction, viewpoint, budget, prose), model, base_url)
    request, (entities, rules) = proposer.opening, proposer.left_out
    messages, tokens = request.messages, request_size(request)
    result = {"messages": messages, "schema": request.schema, "tokens": tokens}
    left_out = {"entities": entities, "rules": rules}
    parts = (Text.assemble((f"[{m['role']}]\n", "bold"), m["content"], "\n") for m in messages)
    out.result(result | {"left_out": left_out}, lambda: display.lines(parts))
    if not out.as_json:
        size = f"about {tokens:,} of {budget:,} tokens{', with the schema' * bool(request.schema)}"
        cut = display.counted(entities, "entity", "entities"), display.counted(rules, "rule")
        out.note(f"{size}; {' and '.join(cut)} left out")


def _proposer(ledger: Ledger, task: Task, model: str | None, base_url: str | None) -> Proposer:
    return proposer_for(ledger, task, capabilities_of(model, base_url))
