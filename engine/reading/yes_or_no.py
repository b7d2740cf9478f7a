"""Ask a small model a yes-or-no question about a short text, and give the odds of a yes.

Every call starts alike, so the endpoint's cache leaves only the text and the question to be read,
and the answer is one token.
"""

import re
from collections.abc import Iterator

from canonlog.engine.llm import (
    Ask,
    Checked,
    Message,
    Model,
    ModelAttempt,
    Request,
    ask_and_check,
    unusable,
)
from canonlog.engine.reading.prompts import ONLY_WHAT_HAPPENS

_EXAMPLES = {
    "Nora slipped the compass to Abe and hurried off to the mill. He wished he could follow.": {
        "Does Nora take or receive the compass?": "No",
        "Does Abe take or receive the compass?": "Yes",
        "Does Abe go to the mill?": "No",
    },
    '"Take my lamp, and I\'ll see you in the barn," said Abe. Nora would not touch it. '
    "Years ago she had dropped it down a well.": {
        "Does Nora take or receive the lamp?": "No",
        "Does Abe go to the barn?": "No",
        "Is the lamp lost?": "No",
    },
    'Abe limped into the barn and set the lamp on a shelf. "The bridge is out," he told Nora.': {
        "Does Nora learn that the bridge has fallen?": "Yes",
        "Is the lamp put down?": "Yes",
        "Is the lamp broken?": "No",
        "Does Abe go to the barn?": "Yes",
    },
}
# Under these odds of a yes or a no, the model was about something else than answering.
_UNDERSTOOD = 0.001
_YES_OR_NO = re.compile(r"\W*(yes|no)\b", re.IGNORECASE)


def odds_of_yes(model: Model, question: str, text: str, attempts: int) -> float:
    """Give the odds of a yes, from 0 to 1. Raises Invalid if the model says neither."""
    request = Request([*_primer(), _asked(question, text)], max_tokens=1, wants_odds=True)

    def propose(ask: Ask, last: ModelAttempt[float]) -> Checked[float]:
        reply = ask(request)
        yes, no = (
            sum(odds for token, odds in reply.odds.items() if token.strip().lower() == word)
            for word in ("yes", "no")
        )
        if yes + no > 0.1:
            return yes / (yes + no), ()
        if word := _YES_OR_NO.match(reply.text):
            return float(word[1].lower() == "yes"), ()
        if yes + no > _UNDERSTOOD:  # It would rather talk around the question.
            return 0, ()
        raise unusable("the model answered neither yes nor no")

    return ask_and_check(model, propose, attempts)


def _asked(question: str, passage: str | None) -> Message:
    return {"role": "user", "content": f"Passage: {passage}\n\n{question}" if passage else question}


def _primer() -> Iterator[Message]:
    yield {"role": "system", "content": f"Answer Yes or No. {ONLY_WHAT_HAPPENS}"}
    for passage, answers in _EXAMPLES.items():
        for number, (question, answer) in enumerate(answers.items()):
            yield _asked(question, None if number else passage)
            yield {"role": "assistant", "content": answer}
