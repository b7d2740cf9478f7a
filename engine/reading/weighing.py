"""Settle between findings that cannot all be true."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from canonlog.engine.reading.questions import Move
from canonlog.engine.reading.reading import Seen

_CLEAR_LEAD = 0.5
# A no leaves no finding. It counts for less than any maybe of a small model's.
_MARGIN_OF_A_NO = -0.5


@dataclass(frozen=True)
class Finding:
    move: Move
    seen: Seen
    sentence: int
    margin: float


def weighed(findings: Iterable[Finding]) -> list[Finding]:
    return list(_without_bystanders(likeliest(_one_way(_without_vague(list(findings))))))


def likeliest(findings: Iterable[Finding]) -> list[Finding]:
    """Where one sentence is said to give a field two values, only a tie keeps both."""
    findings = list(findings)
    return [
        finding
        for finding in findings
        if not any(_are_rivals(finding, f) and f.margin > finding.margin for f in findings)
    ]


def _are_rivals(a: Finding, b: Finding) -> bool:
    """A sentence can hold several payments, but each of its numbers means one thing."""
    if (a.move.place, a.sentence) != (b.move.place, b.sentence) or a.move.wording.field.is_many:
        return False
    return not (a.move.is_stated and b.move.is_stated) or a.move.amount == b.move.amount


def _without_vague(findings: Sequence[Finding]) -> Iterator[Finding]:
    """That a count changes is no news, once a number of the text has been found to change it."""
    counted = {finding.move.place for finding in findings if finding.move.is_stated}
    return (f for f in findings if not (f.move.is_open and f.move.place in counted))


def _without_bystanders(findings: Sequence[Finding]) -> Iterator[Finding]:
    """A small model that reads of a death says yes to "does he die?" for all who are there, but
    most firmly for the one who does; and so for each number beside the one that is paid. The
    others are left as a maybe."""
    for finding in findings:
        is_outshone = any(
            other.margin - finding.margin > _CLEAR_LEAD and _stands_by(finding, other)
            for other in findings
        )
        yield replace(finding, seen=Seen.PERHAPS) if is_outshone else finding


def _stands_by(finding: Finding, other: Finding) -> bool:
    move, field = finding.move, finding.move.wording.field
    if move.is_stated:
        return (move.place, finding.sentence) == (other.move.place, other.sentence)
    return (move.is_open or field.kind == "bool") and other.move.wording.field == field


def _one_way(findings: Iterable[Finding]) -> Iterator[Finding]:
    """A small model that reads of a payment says that both sides are paid, or both pay."""
    payments = defaultdict(list)
    for finding in findings:
        move = finding.move
        if move.op == "add" and move.wording.spec.passes:
            payments[move.wording.field.name, finding.sentence, move.amount].append(finding)
        else:
            yield finding
    for sides in payments.values():
        yield from _as_a_payment(sides)


def _as_a_payment(sides: Sequence[Finding]) -> Sequence[Finding]:
    """Of two, the one who leans more to gaining is paid, and the other pays."""
    moves = {side.move.object: side.move for side in sides}
    margins = {(side.move.object, side.move.number > 0): side.margin for side in sides}
    lean = {
        i: margins.get((i, True), _MARGIN_OF_A_NO) - margins.get((i, False), _MARGIN_OF_A_NO)
        for i in moves
    }
    if len(lean) != 2 or len(set(lean.values())) == 1:
        return sides
    payer, payee = (moves[i] for i in sorted(lean, key=lean.__getitem__))
    surest = max(sides, key=attrgetter("margin"))
    shifts = (payer.shifting(-payer.amount), payee.shifting(payee.amount))
    return [replace(surest, move=move) for move in shifts]
