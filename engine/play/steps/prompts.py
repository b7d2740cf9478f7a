"""The short requests that split an instruction into steps, and that tell its scene."""

import re
from collections.abc import Iterable, Iterator, Mapping

from canonlog.compiler import show
from canonlog.engine.llm import Message, Reply, Request, estimate_tokens, one_line, unusable
from canonlog.engine.play.steps.cast import InstructionCast
from canonlog.engine.text import JOINERS, PRELUDE, ends_sentence, sentence_spans, words

_BREAK = re.compile(r"[,;:—，、；]\s*\D")
_SPLITTING = (
    "Split the text into its steps, one to a line, in the order in which they happen. "
    "Keep its words, and write names in place of pronouns."
)
_SPLITTING_EXAMPLES = {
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

_SCENE_TOKENS = 120
_MOST_DESCRIBED = 6
_LONGEST_NOTE = 200
# It has no names, which would turn up in the scene.
_TELLING_EXAMPLE = {
    "What happens: The clerk signs the page and leaves.": (
        "The clerk dipped his pen, paused for a moment, and signed the page. Then he left."
    )
}


def few_shot(directions: str, examples: Mapping[str, str], question: str) -> list[Message]:
    """Puts a question after worked examples. Only the last message varies, so the rest is
    cached."""
    messages: list[Message] = [{"role": "system", "content": directions}]
    for asked, answer in examples.items():
        messages += {"role": "user", "content": asked}, {"role": "assistant", "content": answer}
    return [*messages, {"role": "user", "content": question}]


def splitting_request(instruction: str) -> Request | None:
    """Asks for an instruction as simple steps, or gives None if it is plainly one.

    Given several steps at once, a small model keeps only one.
    """
    is_compound = (
        len(sentence_spans(instruction)) > 1
        or _BREAK.search(instruction)
        or PRELUDE.match(instruction)
        or not JOINERS.isdisjoint(words(instruction))
    )
    if not is_compound:
        return None
    messages = few_shot(_SPLITTING, _SPLITTING_EXAMPLES, one_line(instruction))
    return Request(messages, max_tokens=2 * estimate_tokens(instruction) + 20)


def steps_in(reply: Reply, instruction: str) -> list[str]:
    """Reads the steps in a reply. If it rambles or is empty, the instruction's sentences serve."""
    lines = [line for line in map(one_line, reply.text.splitlines()) if line]
    if reply.is_cut_off or not lines:
        lines = [one_line(instruction[slice(*span)]) for span in sentence_spans(instruction)]
    return [step for line in lines for step in _without_prelude(line)]


def _without_prelude(line: str) -> list[str]:
    """Parts off an opening such as "two days later", which a model leaves joined to the next."""
    prelude = PRELUDE.match(line)
    return [f"{prelude[1]}.", line[prelude.end() :]] if prelude else [line]


def telling_request(
    instruction: str, style: str, cast: InstructionCast, evidence: str = ""
) -> Request:
    """Asks for the scene of an instruction whose actions are already chosen."""
    directions = f"Tell what happens, in two or three sentences. {one_line(style)}"
    lines = [*_notes(dict.fromkeys(cast.named[:_MOST_DESCRIBED]), cast), evidence]
    if cast.viewer:
        lines.append(f"From the viewpoint of {cast.name(cast.viewer)}.")
    question = "\n".join([*filter(None, lines), f"What happens: {one_line(instruction)}"])
    return Request(few_shot(directions, _TELLING_EXAMPLE, question), max_tokens=_SCENE_TOKENS)


def scene_in(reply: Reply) -> str:
    """Reads the scene in a reply, up to its last whole sentence. Raises Invalid if there is
    none."""
    text = reply.text.strip()
    if reply.is_cut_off:
        whole = (end for start, end in sentence_spans(text) if ends_sentence(text[start:end]))
        text = text[: max(whole, default=0)]
    if not text:
        raise unusable("the reply holds no scene", "tell it in a few sentences")
    return text


def _notes(entity_ids: Iterable[str], cast: InstructionCast) -> Iterator[str]:
    for entity_id in entity_ids:
        known = map(cast.entities[entity_id].get, ("pronouns", "definition"))
        if notes := [show(note, _LONGEST_NOTE) for note in known if note]:
            yield f"{cast.name(entity_id)}: {', '.join(notes)}"
