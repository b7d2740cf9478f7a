"""The methods of `World` that give a model an instruction."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from canonlog.engine.errors import InputError
from canonlog.engine.store import checked_text
from canonlog.world.base import OnNote, WorldBase, ignore

if TYPE_CHECKING:
    from canonlog.engine.llm import Checkup, Message
    from canonlog.engine.play import Outcome, Task
    from canonlog.world.tools import Confirmation, Toolbox


class FirstRequest(NamedTuple):
    """What `do` would send first, its size, and how many `entities` and `rules` did not fit."""

    messages: list[Message]
    schema: dict[str, Any] | None
    tokens: int
    left_out: dict[str, int]


class ModelMethods(WorldBase):
    """The part of `World` that calls a model, or shows what one would be sent.

    `model`, `base_url` and `timeout` are taken from the environment and canonlog.toml where they
    are not given. A model stays connected until `close`. If it fails, ModelError is raised.
    """

    def load_model(
        self, model: str | None = None, base_url: str | None = None, timeout: float | None = None
    ) -> str:
        """Connect a model now, and not at its first use. Return its name."""
        return self._model(model, base_url, timeout).name

    def do(
        self,
        instruction: str,
        *,
        model: str | None = None,
        base_url: str | None = None,
        timeout: float | None = None,
        attempts: int | None = None,
        viewpoint: str | None = None,
        budget: int | None = None,
        prose: bool | None = None,
        prose_check: str | None = None,
        by: str | None = None,
        role: str | None = None,
        dry_run: bool = False,
        on_retry: Callable[[Outcome], None] = ignore,
    ) -> Outcome:
        """Have a model turn an instruction into a transaction, and return its last attempt.

        A rejection goes back to it, and to `on_retry`, for 3 `attempts` in all. It sees what
        `viewpoint` knows, within a `budget` of 3,000 tokens. `prose` asks for a scene too, and
        `prose_check` is "block", "flag" or "off". In a domain with roles it needs a `role`.
        """
        from canonlog.engine.play import DEFAULT_ATTEMPTS, carry_out

        world = self.for_a_model(role, by, viewpoint)
        return carry_out(
            world._ledger,
            self._model(model, base_url, timeout),
            world._task(instruction, budget, prose, prose_check),
            attempts=DEFAULT_ATTEMPTS if attempts is None else attempts,
            by=world.observer.by if world.observer.role else by,
            dry_run=dry_run,
            on_bounce=on_retry,
        )

    def first_request(
        self,
        instruction: str,
        *,
        viewpoint: str | None = None,
        budget: int | None = None,
        prose: bool | None = None,
        model: str | None = None,
        base_url: str | None = None,
    ) -> FirstRequest:
        """Return the request that `do` would send first. No model is called.

        Raises InputError if the budget is too small for it.
        """
        from canonlog.engine.llm import capabilities_of, request_size
        from canonlog.engine.play import proposer_for

        world = self._narrowed(None, None, viewpoint)
        task = world._task(instruction, budget, prose)
        proposer = proposer_for(world._ledger, task, capabilities_of(model, base_url))
        request, (entities, rules) = proposer.opening, proposer.left_out
        left_out = {"entities": entities, "rules": rules}
        return FirstRequest(request.messages, request.schema, request_size(request), left_out)

    def context(
        self,
        instruction: str,
        *,
        viewpoint: str | None = None,
        budget: int | None = None,
        prose: bool | None = None,
        model: str | None = None,
        base_url: str | None = None,
    ) -> list[Message]:
        """Return the messages of `first_request`."""
        return self.first_request(
            instruction,
            viewpoint=viewpoint,
            budget=budget,
            prose=prose,
            model=model,
            base_url=base_url,
        ).messages

    def describe(
        self, task: str, *, viewpoint: str | None = None, budget: int | None = None
    ) -> dict[str, Any]:
        """Return as text the `rules` and `state` that bear on a task, for an agent of your own.

        `seq` is the event that they are no older than. A story has `memory` too, of its scenes.
        """
        from canonlog.engine.play import context_for

        # Read first: should a writer come between, `expect_seq` then errs towards a conflict.
        with self._ledger.view() as view:
            seq = view.seq
        world = self._narrowed(None, None, viewpoint)
        context, recalled = context_for(world._ledger, world._task(task, budget))
        described = {"rules": context.describe_rules(), "state": context.describe_state()}
        return {"seq": seq} | described | ({"memory": recalled} if recalled else {})

    def _task(
        self,
        instruction: str,
        budget: int | None,
        prose: bool | None = None,
        prose_check: str | None = None,
    ) -> Task:
        from canonlog.engine.play import DEFAULT_BUDGET, Task
        from canonlog.engine.reading import Strictness

        if prose_check not in (None, *Strictness):
            raise InputError(f"prose_check must be one of {', '.join(Strictness)}")
        check = Strictness(prose_check) if prose_check else None
        budget = DEFAULT_BUDGET if budget is None else budget
        viewpoint = self.observer.character
        return Task(instruction, viewpoint, budget, prose, check, memory=self._memory())

    def tools(
        self,
        *,
        role: str | None = None,
        by: str | None = None,
        confirm: Callable[[Confirmation], bool] | None = None,
        read_only: bool = False,
        **model: Any,
    ) -> Toolbox:
        """Return one caller's tools, for a tool loop of your own. They are those that MCP serves.

        An action marked `confirm` is done only if `confirm` returns True. In a domain with roles it
        needs a `role`. `model` is as `ask` takes it.
        """
        from canonlog.world.tools import Toolbox
        from canonlog.world.tools.general import ToolOptions

        by = checked_text(by or (self.observer.by if self.observer.role else "agent"), "by")
        world, options = self.for_a_model(role, by), ToolOptions(by, **model)
        return Toolbox(world, world._ledger, options, read_only=read_only, confirm=confirm)


def check_models(
    model: str | None = None,
    base_url: str | None = None,
    timeout: float | None = None,
    *,
    on_note: OnNote = ignore,
) -> list[Checkup]:
    """Send a small request of each kind to every model that is set, and report what works."""
    from canonlog.engine.llm import check_model, choose_all, connect

    checkups = []
    for settings in choose_all(model, base_url, timeout):
        with connect(settings, on_note) as connected:
            on_note(f"trying {settings.model}")
            checkups.append(check_model(connected))
    return checkups
