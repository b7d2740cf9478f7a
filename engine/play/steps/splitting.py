"""Have an instruction restated as simple steps. Given several at once, a small model keeps one."""

import re

from canonlog.engine.llm import Reply, Request, estimate_tokens, one_line
from canonlog.engine.play.steps.chat import primed
from canonlog.engine.text import JOINERS, PRELUDE, sentence_spans, words

_BREAK = re.compile(r"[,;:—，、；]\s*\D")
_DIRECTIONS = (
    "Split the text into its steps, one to a line, in the order in which they happen. "
    "Keep its words, and write names in place of pronouns."
)
_EXAMPLES = {
    "Ada lifts the lamp, crosses the yard and hands it to Ben.": (
        "Ada lifts the lamp.\nAda crosses the yard.\nAda hands the lamp to Ben."
    ),
    "Ben wants to sell the cart and buy a boat.": "Ben wants to sell the cart and buy a boat.",
    "A month later Cole reaches the mill, where Ada pays him.": (
        "A month passes.\nCole reaches the mill.\nAda pays Cole."
    ),
    "After signing the order, Ben files it. The next morning he rests.": (
        "Ben signs the order.\nBen files the order.\nA day passes.\nBen rests."
    ),
}


def splitting_request(instruction: str) -> Request | None:
    """None for an instruction that is plainly one step."""
    is_compound = (
        len(sentence_spans(instruction)) > 1
        or _BREAK.search(instruction)
        or PRELUDE.match(instruction)
        or not JOINERS.isdisjoint(words(instruction))
    )
    if not is_compound:
        return None
    messages = primed(_DIRECTIONS, _EXAMPLES, one_line(instruction))
    return Request(messages, max_tokens=2 * estimate_tokens(instruction) + 20)


def steps_in(reply: Reply, instruction: str) -> list[str]:
    """A reply that rambles or says nothing is passed over for the instruction's own sentences."""
    lines = [line for line in map(one_line, reply.text.splitlines()) if line]
    if reply.is_cut_off or not lines:
        lines = [one_line(instruction[slice(*span)]) for span in sentence_spans(instruction)]
    return [step for line in lines for step in _without_prelude(line)]


def _without_prelude(line: str) -> list[str]:
    """Parts off an opening such as "two days later", which a model leaves joined to the next."""
    prelude = PRELUDE.match(line)
    return [f"{prelude[1]}.", line[prelude.end() :]] if prelude else [line]
