"""Try a turn's actions with the real dice, and find what the player perceives of the result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from canonlog.compiler import (
    ActionCall,
    CompileContext,
    Diagnostic,
    Domain,
    Effect,
    Invalid,
    Layer,
    Observer,
    State,
    Transaction,
    Verdict,
    Viewpoint,
    compile_transaction,
    members,
)
from canonlog.engine.play.game.perception import Perception, capitalized
from canonlog.engine.text import named_in

# Any other error is the caller's slip, and no part of the story.
_REFUSALS = ("requirement", "constraint")
_NOT_HERE = "Nothing like that is here"
_NO_REASON = "That cannot be done"
_MOST_WITNESSES = 6


@dataclass(frozen=True)
class Ruling:
    """The actions that went through, their effect, and the player's part of it in words."""

    calls: tuple[ActionCall, ...]
    effect: Effect
    reports: tuple[str, ...]
    # Why the player's action failed. It is among the reports too, in its place.
    refusal: str | None
    changes: tuple[str, ...]
    # The names of the others who were there for any of it.
    company: tuple[str, ...]
    ending: str | None

    def transaction(self, text: str) -> dict[str, Any]:
        """Gives the transaction that has this effect."""
        return {
            "text": text,
            "actions": [call.model_dump(exclude_none=True) for call in self.calls],
        }


class Adjudicator:
    """Rules on actions in one state, which must stay open. The same ones get the same ruling."""

    def __init__(
        self, domain: Domain, state: State, player: str, by: str, context: CompileContext
    ) -> None:
        self._domain, self._state, self._player = domain, state, player
        self._by, self._context = by, context
        self.start = Perception(domain, state, player)
        self._settings = self.start.settings

    def rule(self, proposed: Sequence[ActionCall], *, takes_time: bool = True) -> Ruling:
        """Carries out each action that the rules allow. Raises Invalid for one that is ill formed.

        Once one of the player's is refused, the rest of theirs are dropped, and so is what the
        referee had follow from them. The others' refusals are dropped unseen.
        """
        calls, reports, refusal = list[ActionCall](), list[str](), None
        effect, now = Effect(), self.start
        closing = self._closing() if takes_time else []
        for number, call in enumerate([*proposed, *closing]):
            is_own = number < len(proposed) and self._is_players(call)
            if refusal and (is_own or call.name in self._settings.referee_only):
                continue
            verdict = self.compile({"actions": [*calls, call]})
            if slips := [each for each in verdict.errors if each.code not in _REFUSALS]:
                raise Invalid(replace(each, path=f"actions[{number}]") for each in slips)
            if is_own and (reason := self._reason_against(call, verdict, now)):
                refusal = capitalized(f"{reason.rstrip('. ')}.")
                reports.append(refusal)
            elif verdict.ok:
                effect, after = verdict.effect, self.after(verdict.effect)
                reports += self._reports(effect, len(calls), now, after)
                calls.append(call)
                now = after
        reports += self._reports(effect, None, now, now)
        told = tuple(reports), refusal, tuple(self.start.changes_to(now, effect))
        return Ruling(tuple(calls), effect, *told, _witnesses(self.start, now), now.ending)

    def compile(self, document: dict[str, Any]) -> Verdict:
        """Judges a transaction as its commit will."""
        transaction = Transaction.model_validate(document)
        return compile_transaction(
            self._domain, self._state, transaction, by=self._by, context=self._context
        )

    def _closing(self) -> list[ActionCall]:
        name = self._settings.each_turn
        return [call_of(self._domain, name, [self._player])] if name else []

    def after(self, effect: Effect) -> Perception:
        """Gives what the player perceives once an effect has taken place."""
        state = Layer(self._state, self._domain.index, effect.fold(self._state.entity))
        return Perception(self._domain, state, self._player)

    def _is_players(self, call: ActionCall) -> bool:
        """An action's first parameter is who does it."""
        doer = call.args.get(next(iter(self._domain.actions[call.name].params), ""))
        return call.name not in self._settings.referee_only and doer == self._player

    def _reason_against(self, call: ActionCall, verdict: Verdict, now: Perception) -> str | None:
        """Only a rule's own words are told. Its evidence may be of what the player cannot see."""
        if any(now.seen.hides(each) for value in call.args.values() for each in members(value)):
            return _NOT_HERE
        return None if verdict.ok else self._words_of(verdict.errors[0], now)

    def _words_of(self, fault: Diagnostic, now: Perception) -> str:
        whole = now.seen.whole
        named = named_in(fault.words or "", whole, overlapping=True)
        named += (i for r in self._domain.rules if r.id == fault.constraint for i in r.named_ids)
        knowing = Viewpoint(self._domain, whole, Observer(character=self._player))
        return _NO_REASON if not fault.words or any(map(knowing.hides, named)) else fault.words

    def _reports(self, effect: Effect, call: int | None, *moments: Perception) -> list[str]:
        """What one action reported, or with None the triggers, where the player could see it."""
        return [
            capitalized(str(change.new))
            for change in effect.changes
            if change.field == self._settings.report and change.call == call and change.new
            if any(
                each.entity(change.object) and each.seen.sees_field(change.object, change.field)
                for each in moments
            )
        ]


def _witnesses(start: Perception, end: Perception) -> tuple[str, ...]:
    """Someone who was left behind heard nothing of what came after."""
    first, last = ([each.name(i) for i in each.company[:_MOST_WITNESSES]] for each in (start, end))
    return tuple(
        name + " at first" * (name not in last) + " later" * (name not in first)
        for name in dict.fromkeys([*first, *last])
    )


def call_of(domain: Domain, name: str, values: Sequence[Any]) -> ActionCall:
    """Makes a call of an action, with as many of the values as it has parameters."""
    return ActionCall(name=name, args=dict(zip(domain.actions[name].params, values, strict=False)))
