"""The one loop that asks, checks and asks again, and how it words a fault."""

import pytest

from canonlog.compiler import Diagnostic, Invalid, SetBy
from canonlog.engine.llm import Capabilities, Reply, Request, ask_and_check, describe_fault, json_in

QUESTION = Request([{"role": "user", "content": "Count."}], max_tokens=9)


class Scripted:
    name, capabilities = "scripted", Capabilities()

    def __init__(self, *replies):
        self.replies, self.requests, self.budgets = list(replies), [], set()

    def complete(self, request, retries):
        self.requests.append(request)
        self.budgets.add(id(retries))
        reply = self.replies.pop(0)
        return Reply(reply) if isinstance(reply, str) else reply


def count(ask, last):
    """A reply of n has n faults."""
    n = json_in(ask(last.follow_up(QUESTION, "Lower.")), frozenset({"n"}))["n"]
    return n, [Diagnostic("too-many", f"{n} is too many")] * n


def test_a_retry_sees_only_the_last_draft_and_its_faults():
    model, seen = Scripted("no JSON", '{"n": 1}', '{"n": 0}'), []
    assert ask_and_check(model, count, 5, on_retry=seen.append) == 0
    assert [(attempt.number, attempt.result) for attempt in seen] == [(1, None), (2, 1)]
    assert model.requests[0] == QUESTION
    assert [message["content"] for message in model.requests[2].messages] == [
        "Count.",
        '{"n": 1}',
        "Rejected:\n- too-many: 1 is too many\nLower.",
    ]
    assert (model.requests[2].max_tokens, len(model.budgets)) == (9, 1)


@pytest.mark.parametrize(
    ("options", "best"),
    [({}, 1), ({"badness": lambda n: -n}, 3), ({"should_retry": lambda attempt: False}, 2)],
)
def test_with_no_good_result_the_least_bad_is_taken(options, best):
    model = Scripted('{"n": 2}', '{"n": 1}', '{"n": 3}', "no JSON")
    assert ask_and_check(model, count, 4, **options) == best


def test_with_no_usable_reply_the_last_fault_is_raised():
    with pytest.raises(Invalid, match="the model refused: no") as raised:
        ask_and_check(Scripted("", Reply("", refusal="no")), count, 2)
    assert raised.value.diagnostics[0].code == "declined"


def test_what_the_further_check_raises_is_not_retried():
    def check(n):
        raise Invalid([Diagnostic("not-read", "the reader failed")])

    model = Scripted('{"n": 1}', '{"n": 0}', '{"n": 0}')
    with pytest.raises(Invalid, match="the reader failed"):
        ask_and_check(model, count, 3, check=check)
    assert len(model.requests) == 2


def test_a_fault_is_told_with_its_evidence_and_who_set_the_value():
    evidence = {"quote": "Lin ran", "values": {"who.hp": 0}, "set_by": SetBy(4, "ann", "Lin fell")}
    fault = Diagnostic("requirement", "Lin is dead", "actions[0]", help="leave it out", **evidence)
    assert describe_fault(fault) == (
        'requirement at actions[0]: Lin is dead: "Lin ran", where who.hp is 0'
        ' (set by event 4: "Lin fell"); leave it out'
    )
