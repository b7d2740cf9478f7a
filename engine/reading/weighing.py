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
    return likeliest(_one_way(_without_bystanders(list(findings))))


def likeliest(findings: Iterable[Finding]) -> list[Finding]:
    """Where one sentence is said to give a field two values, only a tie keeps both."""
    findings = list(findings)
    return [
        finding
        for finding in findings
        if not any(_are_rivals(finding, f) and f.margin > finding.margin for f in findings)
    ]


def _are_rivals(a: Finding, b: Finding) -> bool:
    is_one_value = not a.move.wording.field.is_set
    return (a.move.place, a.sentence) == (b.move.place, b.sentence) and is_one_value


def _without_bystanders(findings: Sequence[Finding]) -> Iterator[Finding]:
    """A small model that reads of a death says yes to "does he die?" for all who are there, but
    most firmly for the one who does. The others are left as a maybe."""
    for finding in findings:
        field = finding.move.wording.field
        lead = max(f.margin for f in findings if f.move.wording.field == field) - finding.margin
        is_bystander = (finding.move.is_open or field.kind == "bool") and lead > _CLEAR_LEAD
        yield replace(finding, seen=Seen.PERHAPS) if is_bystander else finding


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
