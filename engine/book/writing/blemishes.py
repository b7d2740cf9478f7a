"""What code alone can find in finished prose. None of it blocks a beat."""

import re
from collections.abc import Iterable, Iterator, Mapping

from canonlog.compiler import Diagnostic, fold, show
from canonlog.engine.book.plan import Beat
from canonlog.engine.book.text import sentences
from canonlog.engine.text import count_words, words

LENGTH_TOLERANCE = 0.15

_ENDING_SENTENCES = 5
_SHARE_OF_CUES = 0.2
_STEM = 4
# About ten words of English, or sixteen characters of Chinese.
_REPEATED_BYTES = 48
_NOT_LETTERS = re.compile(r"[\W_]+")


def pattern_for(restricted: Iterable[str]) -> re.Pattern[str] | None:
    """Over the words of a text joined by spaces, so that it matches whole words in any script."""
    phrases = [re.escape(" ".join(words(phrase))) for phrase in restricted]
    choices = "|".join(filter(None, phrases))
    return re.compile(rf"(?<!\S)(?:{choices})(?!\S)") if choices else None


def of(
    text: str, beat: Beat, following: Beat | None, restricted: re.Pattern[str] | None
) -> Iterator[Diagnostic]:
    length, target = count_words(text), beat.words or 0
    if abs(length - target) > LENGTH_TOLERANCE * target:
        message = f"it has {length:,} words, and was meant to have {target:,}"
        yield Diagnostic("length", message, severity="warning", expected=target, actual=length)
    told = sentences(text)
    if following and following.opening and not _leads_on(told, beat.closing, following.opening):
        message = f"it ends {show(told[-1])}, and the next is to open {show(following.opening)}"
        yield Diagnostic("loose-closing", message, severity="warning")
    if restricted and restricted.search(" ".join(words(text))):
        uses = {w: s for s in reversed(told) for w in restricted.findall(" ".join(words(s)))}
        for word, sentence in sorted(uses.items()):
            message = f"{show(word)} is restricted: {show(sentence)}"
            yield Diagnostic("restricted-word", message, severity="warning")


def repeats(texts: Mapping[str, str]) -> Iterator[tuple[str, Diagnostic]]:
    """Sentences that begin or end as one of an earlier beat does."""
    first_in: dict[bytes, str] = {}
    for path, text in texts.items():
        found = []
        for sentence in sentences(text):
            letters = _NOT_LETTERS.sub("", fold(sentence)).encode()
            if len(letters) >= _REPEATED_BYTES:
                ends = (letters[:_REPEATED_BYTES], letters[-_REPEATED_BYTES:])
                sources = [first_in.setdefault(end, path) for end in ends]
                found += [(source, sentence) for source in sources if source != path][:1]
        if found:
            source, sentence = found[0]
            more = f", and {len(found) - 1} more" if len(found) > 1 else ""
            message = f"it repeats {source}: {show(sentence)}{more}"
            yield path, Diagnostic("repeated-passage", message, severity="warning")


def _leads_on(told: list[str], closing: str, opening: str) -> bool:
    """By shared words alone: it finds an ending about something else, and judges no subtler."""
    ending = _stems(" ".join(told[-_ENDING_SENTENCES:]))
    cues = filter(None, (_stems(closing), _stems(opening)))
    shares = [len(cue & ending) / len(cue) for cue in cues]
    return max(shares, default=1) >= _SHARE_OF_CUES


def _stems(text: str) -> set[str]:
    """Short words are mostly grammar, except in scripts whose every word is one character."""
    return {w[:_STEM] for w in words(text) if len(w) >= _STEM or (len(w) == 1 and w > "\u0e00")}
