"""The limits and lines that planning prompts and prose prompts share."""

import re
from collections.abc import Iterable

from canonlog.compiler import Diagnostic
from canonlog.engine.book import layout
from canonlog.engine.book.plan import Metadata, Retcon
from canonlog.engine.errors import InputError
from canonlog.engine.llm import bullet_list, clip, describe_fault, estimate_tokens
from canonlog.engine.store import checked_text

# For a request and its reply together.
CALL_TOKENS = 7900
# For what the author says in asking for a node again.
WISH_TOKENS = 200


def checked_wish(text: str, what: str) -> str:
    """Return what the author asks of a node, or raise InputError if no prompt has room for it."""
    if estimate_tokens((text := checked_text(text, what))[: WISH_TOKENS * 20]) > WISH_TOKENS:
        raise InputError(f"{what} is longer than {WISH_TOKENS} tokens, or about 120 words")
    return text


def is_english(language: str | None) -> bool:
    """Tell whether a language tag is one of English."""
    return bool(re.fullmatch(r"eng?(-.*)?", language or ""))


def language_line(language: str | None) -> str:
    """Tell a model which language to write in. English goes without saying."""
    if language in (None, "und"):
        return "Write in the language of the material that you are given."
    return "" if is_english(language) else f'Write in the language whose code is "{language}".'


def style_lines(metadata: Metadata) -> list[str]:
    """Tell a model the book's rules of style."""
    style = metadata.style
    rules = {
        "Register": clip(style.register_, 50),
        "Spelling": clip(style.spelling, 50),
        "Sentences": clip(style.sentences, 50),
        "Pacing": clip(metadata.pacing, 50),
        "Style": clip(style.notes, 300),
        "Never use": clip(", ".join(style.restricted_words), 200),
    }
    return [f"{name}: {rule}" for name, rule in rules.items() if rule]


def fault_list(title: str, faults: Iterable[Diagnostic], tokens: int) -> str:
    """List faults for a prompt, within a number of tokens."""
    return bullet_list(title, (clip(describe_fault(fault), 150) for fault in faults), tokens)


def retcon_list(retcons: Iterable[Retcon], tokens: int, title: str = "What has changed:") -> str:
    """List retcons for a prompt, within a number of tokens."""

    def line(retcon: Retcon) -> str:
        place = f"chapter {layout.number_of(layout.parent_of(retcon.since))}"
        if not retcon.was:
            return f"Of a passage in {place}, the author asked: {clip(retcon.now, WISH_TOKENS)}"
        was, now = clip(retcon.was, 120), clip(retcon.now, 120)
        return f"No longer so, from {place} on: {was} Instead: {now}"

    return bullet_list(title, map(line, retcons), tokens)
