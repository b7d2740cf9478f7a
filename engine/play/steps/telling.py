"""Ask for the scene of an instruction whose actions are already chosen."""

from collections.abc import Iterable, Iterator

from canonlog.compiler import show
from canonlog.engine.llm import Reply, Request, one_line, unusable
from canonlog.engine.play.steps.cast import Cast
from canonlog.engine.play.steps.chat import primed
from canonlog.engine.text import ends_sentence, sentence_spans

_SCENE_TOKENS = 120
_MOST_DESCRIBED = 6
_LONGEST_NOTE = 200
# It has no names, which would turn up in the scene.
_EXAMPLE = {
    "What happens: The clerk signs the page and leaves.": (
        "The clerk dipped his pen, paused for a moment, and signed the page. Then he left."
    )
}


def telling_request(instruction: str, style: str, cast: Cast, evidence: str = "") -> Request:
    directions = f"Tell what happens, in two or three sentences. {one_line(style)}"
    lines = [*_notes(dict.fromkeys(cast.named[:_MOST_DESCRIBED]), cast), evidence]
    if cast.viewer:
        lines.append(f"From the viewpoint of {cast.name(cast.viewer)}.")
    question = "\n".join([*filter(None, lines), f"What happens: {one_line(instruction)}"])
    return Request(primed(directions, _EXAMPLE, question), max_tokens=_SCENE_TOKENS)


def scene_in(reply: Reply) -> str:
    """The scene, up to its last whole sentence. Raises Invalid if there is none."""
    text = reply.text.strip()
    if reply.is_cut_off:
        whole = (end for start, end in sentence_spans(text) if ends_sentence(text[start:end]))
        text = text[: max(whole, default=0)]
    if not text:
        raise unusable("the reply holds no scene", "tell it in a few sentences")
    return text


def _notes(entity_ids: Iterable[str], cast: Cast) -> Iterator[str]:
    for entity_id in entity_ids:
        known = map(cast.entities[entity_id].get, ("pronouns", "definition"))
        if notes := [show(note, _LONGEST_NOTE) for note in known if note]:
            yield f"{cast.name(entity_id)}: {', '.join(notes)}"
