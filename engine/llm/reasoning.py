"""Tell a model's reasoning from its answer, where a server leaves the two in one text."""

import re

# How each family of models opens its reasoning, and closes it.
_MARKERS = {
    r"<(?:\w+:)?(?:think|thinking|thought|reasoning)>": (
        r"</(?:\w+:)?(?:think|thinking|thought|reasoning)>"
    ),
    r"<\|channel>": r"<channel\|>",
    r"<\|channel\|>(?!final)": r"<\|channel\|>final[^\n]{0,40}?<\|message\|>",
    r"\[THINK]": r"\[/THINK]",
    "◁think▷": "◁/think▷",
    r"<\|begin_of_thought\|>": r"<\|end_of_thought\|>",
    r"<\|START_THINKING\|>": r"<\|END_THINKING\|>",
}
_OPENS, _CLOSES = (f"(?:{'|'.join(side)})" for side in (_MARKERS, _MARKERS.values()))
_OPENING = re.compile(_OPENS, re.I)
_CLOSING = re.compile(_CLOSES, re.I)
# One that is never closed was cut off.
_BLOCK = re.compile(rf"{_OPENS}.*?(?:{_CLOSES}|\Z)", re.I | re.S)
_AROUND_THE_ANSWER = re.compile(
    r"<\|(?:start\|>assistant|return\|>|end\|>|(?:begin|end)_of_solution\|>|(?:START|END)_RESPONSE\|>)"
)
_MOST_BLOCKS_BEFORE_JSON = 20


def without_thinking(text: str) -> str:
    """The answer alone. Inside JSON, a marker is only text."""
    for _ in range(_MOST_BLOCKS_BEFORE_JSON):
        text = text.strip()
        if text.startswith(("{", "```")):
            return text
        # Some chat templates open the block themselves, so that a reply holds only its end.
        opening, closing = _OPENING.search(text), _CLOSING.search(text)
        if not closing or (opening and 0 < opening.start() < closing.start()):
            break
        text = text[closing.end() :]
    return _AROUND_THE_ANSWER.sub("", _BLOCK.sub("", text)).strip()
