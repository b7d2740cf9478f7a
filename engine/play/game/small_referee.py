"""For a small model, the referee's question in pieces. It chooses only what the player does."""

import re
from typing import Any

from canonlog.engine.llm import Ask, ChangeMode, DomainSummary, one_line
from canonlog.engine.play.game.perception import Perception
from canonlog.engine.play.steps.arguments import ArgumentFiller, NoSuchEntity
from canonlog.engine.play.steps.cast import InstructionCast
from canonlog.engine.play.steps.step import InstructionStep, VerbChooser
from canonlog.engine.play.steps.stepwise import splitting_request, steps_in
from canonlog.engine.play.steps.verbs import verbs_of
from canonlog.engine.store import Ledger

# Every line of a game is an attempt, so "try to" is no hedge here.
_LEAD_IN = re.compile(
    r"\A(?:(?:and|then|now)\b\W*)*(?:I\b(?!['’]))?\s*(?:(?:try|attempt) to\s+)?", re.IGNORECASE
)


def actions_by_steps(ask: Ask, ledger: Ledger, player: str, instruction: str) -> dict[str, Any]:
    """Gives a reply in the form of a capable referee's. Raises Invalid if a name fits several."""
    with ledger.view() as (_, domain, state):
        view = Perception(domain, state, player)
        name, offered = view.name(player), view.settings.actions(domain, for_referee=False)
        verbs = verbs_of(DomainSummary(domain, state, ChangeMode.ACTIONS))
        chooser = VerbChooser([verb for verb in verbs if verb.is_action and verb.name in offered])
        told = _as_told(one_line(instruction), name)
        cast = InstructionCast(told, domain, view.seen, player)
    splitting = splitting_request(told)
    calls, is_impossible, earlier = list[dict[str, Any]](), False, list[str]()
    for text in steps_in(ask(splitting), told) if splitting else [told]:
        step = InstructionStep(_as_told(text, name), cast, tuple(earlier))
        earlier += (mention.ids[0] for mention in reversed(step.mentions))
        if not (verb := chooser.choose(ask, step)):
            continue
        try:
            filled = ArgumentFiller(ask, step, verb).fill()
        except NoSuchEntity:
            is_impossible = True
            continue
        for args in filled:
            is_whole = all(key in args for key, each in verb.params.items() if each.is_required)
            is_known = all(args.get(each.name, player) in cast.entities for each in verb.references)
            if is_whole and is_known and player in args.values():
                calls.append({"name": verb.name, "args": _done_by(player, args)})
    return {"actions": calls, "impossible": is_impossible and not calls}


def _as_told(line: str, name: str) -> str:
    """Makes "Wren take the key" of "I take the key", since the steps look for a named doer."""
    rest = _LEAD_IN.sub("", line)
    return rest if rest.startswith(name) else f"{name} {rest[:1].lower()}{rest[1:]}"


def _done_by(player: str, args: dict[str, Any]) -> dict[str, Any]:
    """Whichever part the model gave the player, the line is what they do."""
    doer = next(iter(args))
    return {k: args[doer] if v == player else v for k, v in args.items()} | {doer: player}
